#pragma once

#include <optional>
#include <string_view>

namespace junkd::css {

// A number, or the sum of a length and of parts of the font size and of a whole.
struct Quantity {
  float number = 0;  // pixels, if it has a unit
  float ems = 0;
  float percent = 0;
  bool has_unit = false;

  // In a usual font and window.
  [[nodiscard]] float about_pixels() const { return number + 16 * ems + 6 * percent; }
};

// One component of a value, such as "12pt" or "calc(1em - 2px)". Nothing if it is invalid or beyond junkd.
std::optional<Quantity> quantity_of(std::string_view component);

}  // namespace junkd::css
