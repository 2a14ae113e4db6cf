#include "daemon/service/listings.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "core/ascii.hpp"

namespace junkd {
namespace {

// The lessons of a batch or a user.
struct Group {
  const Lesson* latest = nullptr;
  Time latest_at;
  PerLabel<std::size_t> count;

  void add(const Lesson& lesson) {
    if (latest == nullptr || lesson.teaching.at > latest_at) {
      latest = &lesson;
      latest_at = lesson.teaching.at;
    }
    ++count[lesson.teaching.label];
  }
};

std::vector<Group> newest(const auto& groups_by_key, std::size_t limit) {
  std::vector<Group> groups(std::min(limit, groups_by_key.size()));
  std::ranges::partial_sort_copy(std::views::values(groups_by_key), groups, std::greater{}, &Group::latest_at,
                                 &Group::latest_at);
  return groups;
}

}  // namespace

bool matches(const LessonFilter& filter, const LessonKey& key, const Teaching& teaching) {
  const auto is_named = [&](const std::string& user) {
    return ascii::equal_ignoring_case(*filter.user, user);
  };
  return (!filter.user || is_named(key.user) || (teaching.is_inferred() && is_named(teaching.witness))) &&
         (!filter.mailboxes || teaching.is_inferred()) &&
         (!filter.batch || *filter.batch == teaching.batch) &&
         (!filter.since || teaching.at >= *filter.since) && (!filter.until || teaching.at < *filter.until);
}

LessonListing list_lessons(const LessonBook& book, const LessonFilter& filter, std::size_t limit) {
  std::unordered_map<std::int64_t, Group> batches;
  std::unordered_map<std::string_view, Group> users;
  LessonListing listing;
  for (const Lesson& lesson : book.all()) {
    if (!lesson.stands() || !matches(filter, lesson.key, lesson.teaching)) continue;
    batches[lesson.teaching.batch].add(lesson);
    users[lesson.key.user].add(lesson);
    ++(lesson.teaching.label == Label::spam ? listing.spam : listing.ham);
  }
  listing.total_batches = batches.size();
  for (const auto& [lesson, at, count] : newest(batches, limit)) {
    const Teaching& teaching = lesson->teaching;
    listing.batches.push_back({teaching.batch, lesson->key.user, teaching.source, at, teaching.training,
                               teaching.is_inferred(), count.spam, count.ham});
  }
  for (const auto& [lesson, at, count] : newest(users, limit))
    listing.users.push_back({lesson->key.user, at, count.spam, count.ham});
  return listing;
}

}  // namespace junkd
