#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/learning/lesson.hpp"

namespace junkd {

// Sorts lessons into campaigns: those with one label that are linked, directly or through others, by sharing
// about half of their text. Most campaigns have one member. Gives positions, in rising order.
std::vector<std::vector<std::size_t>> find_campaigns(std::span<const Lesson* const> lessons);

}  // namespace junkd
