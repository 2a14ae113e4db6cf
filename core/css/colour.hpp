#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace junkd::css {

// Red, green and blue from 0 to 255, and opacity from 0 to 1.
using Colour = std::array<float, 4>;

// A name, a hexadecimal form, rgb() or hsl(). Nothing if it is invalid or beyond junkd.
std::optional<Colour> colour_of(std::string_view component);

}  // namespace junkd::css
