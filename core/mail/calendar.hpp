#pragma once

#include <string>
#include <string_view>

namespace junkd {

// What a calendar program shows of an invitation (RFC 5545).
struct Invitation {
  std::string text;  // title, place, description and links, one to a line
  std::string html;  // the description again, if it has this form too
};

// Folds may split a character, so this takes and gives bytes, in any charset that extends ASCII.
// What is no invitation is all text.
Invitation read_invitation(std::string_view calendar);

}  // namespace junkd
