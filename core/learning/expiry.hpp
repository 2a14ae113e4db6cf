#pragma once

#include <cstddef>

#include "core/learning/ledger.hpp"

// What goes when the model reaches its limits.
namespace junkd {

struct SizeLimits {
  std::size_t lessons = 100'000;
  std::size_t bytes = 200'000'000;  // on disk; memory is about half of that
};

// Nothing while the model is within its limits. Otherwise the oldest lesson of the site or, if users together
// take more than half of the limit, of the user who takes most; but never of a class that is down to a
// quarter of that scope.
const Lesson* next_to_expire(const Ledger& ledger, const SizeLimits& limits);

// The oldest weightless lesson beyond those whose features are kept for rehearsals, if there is one.
const Lesson* next_to_slim(const LessonBook& book, const SizeLimits& limits);

}  // namespace junkd
