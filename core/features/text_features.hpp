#pragma once

#include <string>

#include "core/features/feature_set.hpp"
#include "core/features/link_features.hpp"

namespace junkd {

// The text of all parts of a message, by how far the recipient sees it. Each is valid UTF-8, in reading
// order.
struct Texts {
  std::string shown;
  std::string doubtful;     // perhaps hidden, or seen only after a click
  std::string hidden;       // by the style of a page
  std::string out_of_view;  // of that, by position or clipping
  std::string unshown;      // by MIME
  bool shows_image = false;
};

// Fills `words`, `pairs`, `fragments`, `style` and `hidden`, and adds the links that are written out.
void add_text_features(FeatureSet& features, LinkFeatures& links, Texts texts);

}  // namespace junkd
