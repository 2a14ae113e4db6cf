#pragma once

#include <string>
#include <string_view>

namespace junkd::html {

// Appends `text` with its character references resolved as a browser resolves them (HTML, 13.2.5.72).
// That adds at most a fifth to its size.
void append_resolved(std::string_view text, bool in_attribute, std::string& resolved);

}  // namespace junkd::html
