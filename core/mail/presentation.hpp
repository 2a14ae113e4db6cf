#pragma once

#include <cstdint>
#include <vector>

#include "core/mail/part_splitter.hpp"

namespace junkd {

// When a mail client shows a part.
enum class Presentation : std::uint8_t {
  at_once,
  on_request,  // after a click, or only in some clients
  never,
};

// One for each part.
std::vector<Presentation> presentations_of(const SplitMessage& message);

}  // namespace junkd
