#pragma once

#include "core/features/feature_set.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {

// Adds the path, addresses, headers and subject fields.
void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options);

// A Subject header's value as the sender wrote it: decoded, without filters' tags.
std::string senders_subject(std::string_view value, const SplitMessage& message, std::string_view own_tag);

}  // namespace junkd
