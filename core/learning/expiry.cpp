#include "core/learning/expiry.hpp"

#include <algorithm>

namespace junkd {
namespace {

// What things cost on disk, with slack in pages, the log of count changes and the write-ahead log.
constexpr std::size_t bytes_per_lesson = 300;
constexpr std::size_t bytes_per_kept_feature = 5;
constexpr std::size_t bytes_per_count = 48;

constexpr std::size_t most_spare_lessons = 3000;  // of each class
constexpr std::size_t budget_per_spare_lesson = 64'000;

std::size_t bytes_of(std::size_t lessons, std::size_t kept_features, std::size_t counts) {
  return lessons * bytes_per_lesson + kept_features * bytes_per_kept_feature + counts * bytes_per_count;
}

const Lesson* oldest_of(const LessonBook::Shelf& shelf) {
  if (shelf.size() == 0) return nullptr;
  const auto plentiful = [&](Label label) { return shelf.lessons[label].size() * 4 > shelf.size(); };
  if (!plentiful(Label::ham)) return *shelf.lessons.spam.begin();
  if (!plentiful(Label::spam)) return *shelf.lessons.ham.begin();
  return std::min(*shelf.lessons.ham.begin(), *shelf.lessons.spam.begin(), LessonBook::AgeOrder{});
}

}  // namespace

const Lesson* next_to_expire(const Ledger& ledger, const SizeLimits& limits) {
  const LessonBook& book = ledger.book();
  const std::size_t lessons = book.all().size();
  const bool too_many = lessons > limits.lessons;
  if (!too_many && bytes_of(lessons, book.kept_features(), ledger.model().counts().size()) <= limits.bytes)
    return nullptr;

  const LessonBook::Shelf* greediest = nullptr;
  std::size_t most_taken = 0;
  std::size_t taken_by_users = 0;
  for (const auto& [scope, shelf] : book.shelves()) {
    if (scope == site_scope) continue;
    const std::size_t taken =
        too_many ? shelf.size() : bytes_of(shelf.size(), shelf.kept_features, shelf.counted_features);
    taken_by_users += taken;
    if (taken > most_taken) {
      most_taken = taken;
      greediest = &shelf;
    }
  }
  // Within their share, users leave the site enough to be the one that is over the limit.
  const bool within_share = taken_by_users * 2 <= (too_many ? limits.lessons : limits.bytes);
  return oldest_of(within_share ? book.shelf(site_scope) : *greediest);
}

const Lesson* next_to_slim(const LessonBook& book, const SizeLimits& limits) {
  // Rehearsals matter most to the site.
  constexpr std::size_t personal_fraction = 4;
  const std::size_t for_site = std::min(most_spare_lessons, limits.bytes / budget_per_spare_lesson);
  for (const bool site : {true, false}) {
    for (const Label label : both_labels) {
      const LessonBook::ByAge& spare = book.spare(site)[label];
      if (spare.size() > (site ? for_site : for_site / personal_fraction)) return *spare.begin();
    }
  }
  return nullptr;
}

}  // namespace junkd
