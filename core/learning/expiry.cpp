#include "core/learning/expiry.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace junkd {
namespace {

// How the bytes are shared out, in per cent. The rest is slack in the database's pages.
constexpr std::size_t share_in_use = 50;
constexpr std::size_t share_in_reserve = 35;
constexpr std::size_t share_of_counts = 10;

constexpr std::size_t bytes_per_lesson = 250;

std::size_t bytes_of(std::size_t lessons, std::size_t features) {
  return lessons * bytes_per_lesson + features * sizeof(Feature);
}

// Those who have lessons, in the order in which they give way.
std::vector<std::string_view> givers(const std::map<std::string_view, std::size_t>& held, std::size_t room,
                                     std::string_view teacher) {
  std::size_t held_by_users = 0;
  for (const auto& [user, amount] : held) held_by_users += user.empty() ? 0 : amount;
  const auto claim = [&](std::string_view user) {
    const bool is_pushing = !user.empty() && user == teacher && held.at(user) * 50 > room;
    return std::tuple(is_pushing, user.empty() == (held_by_users * 2 <= room), held.at(user));
  };
  std::vector<std::string_view> users(std::views::keys(held).begin(), std::views::keys(held).end());
  std::ranges::sort(users, std::greater{}, claim);
  return users;
}

std::size_t size_of(const LessonBook::Shelf& shelf) { return shelf.ham.size() + shelf.spam.size(); }

bool is_plentiful(std::size_t of_class, std::size_t of_both) { return of_class * 4 > of_both; }

// Of the classes of which more than `least` are there, and unless the class is rare beside one that may go.
const Lesson* oldest_to_spare(const LessonBook::Shelf& shelf, const LessonCounts& least,
                              const LessonCounts& needed) {
  const Lesson* oldest = nullptr;
  for (const Label label : both_labels) {
    const bool other_is_spared = shelf[opposite(label)].size() <= needed[opposite(label)];
    const bool may_go =
        is_plentiful(shelf[label].size(), size_of(shelf)) || (least[label] > 0 && other_is_spared);
    if (shelf[label].size() <= least[label] || !may_go) continue;
    if (oldest == nullptr || LessonBook::AgeOrder{}(*shelf[label].begin(), oldest))
      oldest = *shelf[label].begin();
  }
  return oldest;
}

}  // namespace

std::size_t SizeLimits::most_lessons() const {
  // Lessons without features may take a third of the room.
  return std::min(lessons, bytes / 100 * share_in_use / 3 / bytes_per_lesson);
}

std::size_t SizeLimits::most_counts() const {
  constexpr std::size_t least = 100'000;
  return std::max(least, bytes / 100 * share_of_counts / sizeof(CountTable::Entry));
}

const Lesson* next_to_expire(const LessonBook& book, const SizeLimits& limits, const LessonCounts& needed,
                             std::string_view teacher) {
  const std::size_t room = limits.most_lessons();
  if (book.standing() <= room) return nullptr;
  if (size_of(book.inferred()) > limits.inferred_lessons()) {
    if (const Lesson* oldest = oldest_to_spare(book.inferred(), needed, needed)) return oldest;
  }

  std::map<std::string_view, std::size_t> held;
  for (const auto& [user, shelf] : book.shelves()) held[user] = size_of(shelf);
  const auto site = book.shelves().find(site_scope);
  // If everybody is down to what readiness needs, the users give way all the same.
  for (const bool spare_users : {true, false}) {
    for (const std::string_view user : givers(held, room, teacher)) {
      LessonCounts least;
      for (const Label label : both_labels) {
        const bool site_has_enough =
            site != book.shelves().end() && site->second[label].size() >= needed[label];
        least[label] = user.empty() || (spare_users && !site_has_enough) ? needed[label] : 0;
      }
      if (const Lesson* oldest = oldest_to_spare(book.shelves().find(user)->second, least, needed))
        return oldest;
    }
  }
  return nullptr;
}

std::vector<LessonKey> next_to_slim(const Ledger& ledger, const SizeLimits& limits,
                                    std::string_view teacher) {
  const LessonBook& book = ledger.book();
  const std::size_t room = limits.bytes / 100 * share_in_use;
  if (bytes_of(book.standing(), book.sums().features_in_use) <= room) return {};

  std::map<std::string_view, std::size_t> held;
  std::map<std::string_view, PerLabel<std::vector<const Lesson*>>> whole;  // oldest first
  for (const auto& [user, shelf] : book.shelves()) {
    for (const Label label : both_labels) {
      for (const Lesson* lesson : shelf[label]) {
        if (!lesson->features_kept || lesson->retirement) continue;
        whole[user][label].push_back(lesson);
        held[user] += bytes_of(0, lesson->feature_count);
      }
    }
  }
  if (held.empty()) return {};

  // The newer half stays as it is, a fair sample for the calibration.
  const auto& own = whole[givers(held, room, teacher).front()];
  std::vector<const Lesson*> older;
  for (const Label label : both_labels) {
    if (is_plentiful(own[label].size(), own.ham.size() + own.spam.size()))
      older.insert(older.end(), own[label].begin(), own[label].begin() + (std::ssize(own[label]) + 1) / 2);
  }
  std::ranges::sort(older, {}, [&](const Lesson* lesson) {
    return std::pair(ledger.fit().contributions.contains(lesson->key), lesson->teaching.at);
  });
  // Several at a time, since finding them takes a walk through all lessons.
  std::vector<LessonKey> keys;
  for (const Lesson* lesson : std::views::take(older, std::ssize(older) / 8 + 1)) keys.push_back(lesson->key);
  return keys;
}

const Lesson* next_to_discard(const LessonBook& book, const SizeLimits& limits, Time now) {
  if (book.reserve().empty()) return nullptr;
  const Lesson* first = *book.reserve().begin();
  const std::size_t expired = book.all().size() - book.standing();
  const bool too_large = expired > limits.lessons || bytes_of(expired, book.sums().features_in_reserve) >
                                                         limits.bytes / 100 * share_in_reserve;
  return too_large || first->retirement->at + std::chrono::weeks(1) < now ? first : nullptr;
}

}  // namespace junkd
