#pragma once

#include "core/features/feature_set.hpp"
#include "core/mail/part_splitter.hpp"

namespace junkd {

// Adds the fields from path to spelling.
void add_header_features(FeatureSet& features, const SplitMessage& message,
                         const FeatureReader::Options& options);

// The charset of raw bytes in the headers, which mail clients take to be that of the text.
std::string_view header_charset(const SplitMessage& message);

}  // namespace junkd
