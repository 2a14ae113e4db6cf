#pragma once

#include <cstddef>

#include "core/learning/lesson_book.hpp"
#include "daemon/service/reports.hpp"

// Summaries of the standing lessons.
namespace junkd {

bool matches(const LessonFilter& filter, const LessonKey& key, const Teaching& teaching);

LessonListing list_lessons(const LessonBook& book, const LessonFilter& filter, std::size_t limit);

}  // namespace junkd
