#include "core/features/feature_reader.hpp"

#include "core/features/body_features.hpp"
#include "core/features/header_features.hpp"

namespace junkd {
namespace {

NamedFeatures read_features(const SplitMessage& message, const FeatureReader::Options& options,
                            bool with_names) {
  thread_local FeatureSet features;
  features.start(options.seed, with_names);
  add_header_features(features, message, options);
  add_body_features(features, message);
  return features.finish();
}

}  // namespace

FeatureReader::FeatureReader(Options options) : options_(std::move(options)) {}

Features FeatureReader::read(std::string_view message) const {
  return read_features(PartSplitter::split(message), options_, false).features;
}

NamedFeatures FeatureReader::read_with_names(std::string_view message) const {
  return read_features(PartSplitter::split(message), options_, true);
}

MessageId FeatureReader::identify(std::string_view message) const {
  return identity_of(PartSplitter::split(message), options_.seed, options_.subject_tag).id;
}

Reading FeatureReader::read_lesson(std::string_view message) const {
  const auto split = PartSplitter::split(message);
  const auto [id, former_id] = identity_of(split, options_.seed, options_.subject_tag);
  return {id, former_id, std::make_shared<const Features>(read_features(split, options_, false).features)};
}

}  // namespace junkd
