#pragma once

#include <string_view>

#include "core/features/feature_set.hpp"

// What splitting a text into folded words loses: capitals, punctuation, layout and parts of words.
namespace junkd {

// Runs of four bytes from the start of `text`. Half of all possible runs are taken, which tell as much as
// all.
void add_fragments(FeatureSet& features, std::string_view text);

// The outline of what stands between spaces, such as "AA!!!" or "$99,99", and the spacing before it.
void add_style(FeatureSet& features, std::string_view text);

}  // namespace junkd
