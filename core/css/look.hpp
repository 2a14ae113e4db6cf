#pragma once

#include <cstdint>

#include "core/css/style.hpp"

namespace junkd::css {

// Whether a person sees a text. All after `doubtful` are the ways in which they surely do not.
enum class Sight : std::uint8_t {
  shown,
  doubtful,
  not_displayed,
  tiny,
  background_colour,
  out_of_view,
  title
};

constexpr bool is_hidden(Sight sight) { return sight > Sight::doubtful; }

// How the text that stands directly in an element looks. The default is the page's.
struct Look {
  Style style;
  Range presence{1};  // what display and opacity leave of it, through all its ancestors
  Range in_view{1};   // likewise for position and clipping

  [[nodiscard]] Look of_child(const Style& own) const;
  [[nodiscard]] Sight sight() const;
};

}  // namespace junkd::css
