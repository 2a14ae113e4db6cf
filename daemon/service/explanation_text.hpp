#pragma once

#include <string>

#include "core/model/judgement.hpp"

namespace junkd {

// A posterior with four decimals, rounded down, so that it never appears to reach a threshold that it misses.
std::string posterior_text(double posterior);

// Lines ended by LF, none empty, in UTF-8 without control characters.
std::string render(const Explanation& explanation);

}  // namespace junkd
