#pragma once

#include <string>
#include <string_view>

#include "core/time.hpp"

namespace junkd {

// RFC 3339 in UTC, to the second.
std::string time_text(Time time);

// Reads an age before `now` (90s, 30m, 12h, 7d, 2w), or a date with an optional time of day, which is local
// unless it ends in Z or an offset. Throws Error.
Time parse_time(std::string_view text, Time now);

}  // namespace junkd
