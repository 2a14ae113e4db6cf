#pragma once

#include <cstddef>
#include <string>

#include "core/model/model.hpp"

namespace junkd {

// What turns a likelihood ratio into a verdict.
struct Policy {
  double prior = 0.5;
  double threshold = 0.9;
  double unsure_threshold = 0.2;
  LessonCounts min_lessons{.ham = 100, .spam = 10};
};

// What a model with these `lessons` lacks to be ready, as one line; empty if it is ready.
std::string what_is_lacking(const LessonCounts& lessons, const LessonCounts& needed);

Verdict verdict_at(double log_odds, const Policy& policy);

// A model that is not ready still gives its best likelihood ratio, with the verdict not_ready. A message
// with a precedent ends clearly on that side of the thresholds, whatever the counts say; except a near copy
// of rescued mail against which they are overwhelming.
Judgement judge(const Features& features, const Lookup& lookup, const Policy& policy);

}  // namespace junkd
