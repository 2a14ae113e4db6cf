#pragma once

#include <string>
#include <string_view>

#include "core/mail/part_splitter.hpp"

namespace junkd {

// The value of a Subject header in `message`, decoded as junkd 0.1.0 did it, with all its faults. That
// release filed lessons under this text, so it must not be mended, nor be used for anything but finding them.
// As in the release, the result depends on the installed GMime: before 3.2.14 it drops words after padding.
std::string former_subject(std::string_view value, const SplitMessage& message);

}  // namespace junkd
