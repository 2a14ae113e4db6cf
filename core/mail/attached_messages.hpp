#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace junkd {

// The messages that `message` forwards as attachments (message/rfc822 parts and .eml files), decoded.
// Messages attached to those are left inside them. Give it the whole message, not what a MessageBuffer kept.
std::vector<std::string> attached_messages(std::string_view message);

}  // namespace junkd
