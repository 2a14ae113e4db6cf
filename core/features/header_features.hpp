#pragma once

#include "core/features/feature_set.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {

// Adds the fields from path to spelling.
void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options);

}  // namespace junkd
