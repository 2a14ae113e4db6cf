#pragma once

#include <string_view>

#include "core/css/properties.hpp"

// What the values of properties mean for the aspects of a Style.
namespace junkd::css {

// Appends declarations, from `aspect` on, for a value that is trimmed and not empty. Returns false if it is
// invalid or beyond junkd, whatever it has appended by then.
using ReadValue = bool(std::string_view value, Aspect aspect, Declarations& declarations);
using ValueReader = ReadValue*;

ReadValue read_display, read_visibility, read_opacity, read_font_size, read_font, read_line_height;
ReadValue read_ink, read_ground, read_background;
ReadValue read_size, read_overflow, read_room, read_position, read_offset, read_margins;
ReadValue read_clip, read_clip_path, read_transform, read_direction, read_bidi;

ReadValue read_none;      // "none", as 0
ReadValue read_anything;  // "none", as nothing

// These declare nothing, and understand only values that leave text legible and near its place.
ReadValue read_spacing, read_letter_spacing, read_absent;

}  // namespace junkd::css
