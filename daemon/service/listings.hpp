#pragma once

#include <cstddef>

#include "core/learning/ledger.hpp"
#include "daemon/service/reports.hpp"

// Summaries of the standing lessons.
namespace junkd {

bool matches(const LessonFilter& filter, const LessonKey& key, const Teaching& teaching);

LessonListing list_lessons(const LessonBook& book, const LessonFilter& filter, std::size_t limit);

// The latest lessons of each class, scored with today's calibration.
ScoreRecord score_lessons(const Ledger& ledger, std::size_t min_lessons);

}  // namespace junkd
