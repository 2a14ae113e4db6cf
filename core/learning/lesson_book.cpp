#include "core/learning/lesson_book.hpp"

#include <algorithm>
#include <iterator>

namespace junkd {

std::vector<const Lesson*> LessonBook::Shelf::oldest_first() const {
  std::vector<const Lesson*> merged;
  merged.reserve(size());
  std::ranges::merge(lessons.ham, lessons.spam, std::back_inserter(merged), AgeOrder{});
  return merged;
}

LessonBook::LessonBook(const LessonBook& other) {
  for (const Lesson& lesson : other.lessons_) insert(lesson);
}

const Lesson* LessonBook::find(const LessonKey& key) const {
  const auto found = lessons_.find(key);
  return found == lessons_.end() ? nullptr : &*found;
}

const Lesson& LessonBook::insert(Lesson lesson) {
  const Lesson& stored = *lessons_.insert(std::move(lesson)).first;
  index(stored, true);
  return stored;
}

void LessonBook::erase(const LessonKey& key) {
  const auto found = lessons_.find(key);
  index(*found, false);
  lessons_.erase(found);
}

const LessonBook::Shelf& LessonBook::shelf(std::string_view scope) const {
  static const Shelf empty;
  const auto found = shelves_.find(scope);
  return found == shelves_.end() ? empty : found->second;
}

void LessonBook::index(const Lesson& lesson, bool present) {
  const auto count = [&](std::size_t& counter, std::size_t amount) { counter += present ? amount : -amount; };
  const auto list = [&](ByAge& listing) {
    if (present) {
      listing.insert(listing.end(), &lesson);
    } else {
      listing.erase(&lesson);
    }
  };
  const Teaching& teaching = lesson.teaching;
  const std::size_t kept = lesson.features_kept ? lesson.feature_count() : 0;
  const auto place = shelves_.try_emplace(std::string(lesson.scope())).first;
  Shelf& shelf = place->second;

  list(shelf.lessons[teaching.label]);
  if (lesson.features_kept && lesson.weightless())
    list((teaching.for_site ? site_spare_ : personal_spare_)[teaching.label]);
  if (teaching.fair_sample) count(shelf.fair_samples[teaching.label], 1);
  if (teaching.overturned) count(overturned_[teaching.label], 1);
  count(count_[teaching.label], 1);
  count(shelf.kept_features, kept);
  if (!teaching.weightless()) count(shelf.counted_features, kept);
  count(kept_features_, kept);
  if (shelf.size() == 0) shelves_.erase(place);
}

}  // namespace junkd
