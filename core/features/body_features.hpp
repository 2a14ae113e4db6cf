#pragma once

#include "core/features/feature_set.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {

// Adds the fields from words to hidden, from attached messages too.
void add_body_features(FeatureSet& features, const SplitMessage& message);

}  // namespace junkd
