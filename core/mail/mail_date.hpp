#pragma once

#include <optional>
#include <string_view>

#include "core/time.hpp"

namespace junkd {

// A date as RFC 5322 has it, or as careless programs write it. Any thread may call it, with any bytes.
std::optional<Time> parse_mail_date(std::string_view text);

}  // namespace junkd
