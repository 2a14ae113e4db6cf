#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/learning/ledger.hpp"

// What goes when the model reaches its limits.
namespace junkd {

struct SizeLimits {
  std::size_t lessons = 100'000;
  std::size_t bytes = 200'000'000;  // on disk

  [[nodiscard]] std::size_t most_lessons() const;
  // Beyond this many, inferred lessons push out only each other.
  [[nodiscard]] std::size_t inferred_lessons() const { return most_lessons() / 2; }
  [[nodiscard]] std::size_t most_counts() const;
};

// Nothing while the lessons are few enough. Otherwise the oldest inferred one, if those are over their share;
// or the oldest of `teacher` if that user has more than a fiftieth of the room; or of the site; or, if users
// together have more than half, of the user who has most. Never one that readiness needs, nor of a class that
// is down to a quarter.
const Lesson* next_to_expire(const LessonBook& book, const SizeLimits& limits, const LessonCounts& needed,
                             std::string_view teacher);

// Nothing while the features are few enough. Otherwise some of the older lessons, weightless ones first, of
// the same user or of the site as next_to_expire() would choose.
std::vector<LessonKey> next_to_slim(const Ledger& ledger, const SizeLimits& limits, std::string_view teacher);

// The longest retired lesson, if the reserve is too large or it has been there for a week.
const Lesson* next_to_discard(const LessonBook& book, const SizeLimits& limits, Time now);

}  // namespace junkd
