#include "core/learning/lesson_book.hpp"

#include <algorithm>

namespace junkd {

const Lesson* LessonBook::find(const LessonKey& key) const {
  const auto found = lessons_.find(key);
  return found == lessons_.end() ? nullptr : &*found;
}

void LessonBook::insert(Lesson lesson) { index(*lessons_.insert(std::move(lesson)).first, true); }

void LessonBook::erase(const LessonKey& key) {
  const auto found = lessons_.find(key);
  index(*found, false);
  lessons_.erase(found);
}

std::vector<const Lesson*> LessonBook::oldest_first(const std::function<bool(const Lesson&)>& wanted) const {
  std::vector<const Lesson*> picked;
  for (const Lesson& lesson : lessons_) {
    if (wanted(lesson)) picked.push_back(&lesson);
  }
  std::ranges::sort(picked, AgeOrder{});
  return picked;
}

void LessonBook::index(const Lesson& lesson, bool present) {
  const auto count = [&](std::size_t& counter, std::size_t amount) { counter += present ? amount : -amount; };
  const auto list = [&](auto& listing) {
    if (present) {
      listing.insert(listing.end(), &lesson);
    } else {
      listing.erase(&lesson);
    }
  };
  if (lesson.retirement) list(reserve_);
  if (lesson.features_kept)
    count(lesson.retirement ? sums_.features_in_reserve : sums_.features_in_use, lesson.feature_count);
  if (!lesson.stands()) return;

  const Label label = lesson.teaching.label;
  const auto shelf = shelves_.try_emplace(lesson.key.user).first;
  list(shelf->second[label]);
  if (lesson.key.user.empty() && lesson.teaching.is_inferred()) list(inferred_[label]);
  if (shelf->second.ham.empty() && shelf->second.spam.empty()) shelves_.erase(shelf);
  count(sums_.standing[label], 1);
  if (lesson.teaching.overturned) count(sums_.overturned[label], 1);
}

}  // namespace junkd
