#include "core/model/model.hpp"

#include <xxhash.h>

#include <algorithm>
#include <mutex>
#include <ranges>
#include <utility>

namespace junkd {
namespace {

// Bounds the time of a scan. Older feedback still counts through its weights.
constexpr std::size_t most_precedents_compared = 10'000;

// Part of the stored format: the keys of stored counts hold it.
Feature salt_of(std::string_view scope) {
  return scope == site_scope ? 0 : XXH32(scope.data(), scope.size(), 0);
}

bool reaches(const LessonCounts& lessons, const LessonCounts& needed) {
  return lessons.ham >= needed.ham && lessons.spam >= needed.spam;
}

// Of equally close ones, the latest.
std::optional<Precedent> closest(const std::deque<Precedent>& precedents, const MinHash& message) {
  const auto latest = precedents | std::views::reverse | std::views::take(most_precedents_compared);
  const auto best =
      std::ranges::max_element(latest, {}, [&](const auto& one) { return one.min_hash.likeness(message); });
  return best->min_hash.likeness(message) > 0 ? std::optional(*best) : std::nullopt;
}

}  // namespace

Model::Model(CountTable counts, TotalsByScope totals)
    : counts_(std::move(counts)), totals_(std::move(totals)) {}

Lookup Model::sum_counts(const Features& features, std::string_view user) const {
  Lookup lookup{.tallies = std::vector<Tally>(features.hashes.size())};
  const auto add = [&](std::string_view scope) {
    const auto totals = totals_.find(scope);
    if (totals == totals_.end()) return;
    counts_.sum_into(features.hashes, salt_of(scope), lookup.tallies);
    for (const Label label : both_labels) {
      std::ranges::transform(lookup.totals[label], totals->second[label], lookup.totals[label].begin(),
                             std::plus{});
    }
  };
  add(site_scope);
  if (user != site_scope) add(user);
  return lookup;
}

LessonCounts Model::sum_lessons(std::string_view user, const LessonCounts& needed) const {
  LessonCounts sum;
  for (const auto& [scope, taught] : taught_) {
    for (const Label label : both_labels) {
      const bool in_full = scope == site_scope || scope == user;
      sum[label] +=
          in_full ? taught.lessons[label] : std::min(taught.lessons[label], (needed[label] + 2) / 3);
    }
    if (reaches(sum, needed)) break;  // the site comes first, and is usually enough
  }
  return sum;
}

Lookup Model::look_up(const Features& features, std::string_view user, const LessonCounts& needed) const {
  const std::shared_lock lock(mutex_);
  Lookup lookup = sum_counts(features, user);
  lookup.calibration = calibration_;
  lookup.lessons = sum_lessons(user, needed);
  for (const std::string_view scope : {user, site_scope}) {
    const auto taught = taught_.find(scope);
    if (taught == taught_.end() || taught->second.precedents.empty()) continue;
    if (lookup.min_hash == MinHash{}) lookup.min_hash = MinHash::of(features);
    lookup.precedent = closest(taught->second.precedents, lookup.min_hash);
    if (lookup.precedent || scope == site_scope) break;
  }
  return lookup;
}

Evidence Model::evidence(const Features& features, std::string_view user) const {
  const std::shared_lock lock(mutex_);
  const Lookup lookup = sum_counts(features, user);
  return weigh(features, lookup.tallies, lookup.totals);
}

LessonCounts Model::lessons_for(std::string_view user, const LessonCounts& needed) const {
  const std::shared_lock lock(mutex_);
  return sum_lessons(user, needed);
}

bool Model::knows_user(std::string_view user) const {
  const std::shared_lock lock(mutex_);
  return user != site_scope && taught_.contains(user);
}

std::size_t Model::ready_users(const LessonCounts& needed) const {
  const std::shared_lock lock(mutex_);
  return static_cast<std::size_t>(
      std::ranges::count_if(std::views::keys(taught_), [&](const std::string& user) {
        return user != site_scope && reaches(sum_lessons(user, needed), needed);
      }));
}

void Model::change_counts(std::string_view scope, Label label, const Features& features, int amount) {
  if (amount == 0) return;
  if (amount > 0 && !counts_.has_room_for(features.hashes.size())) {
    // Copying and freeing take milliseconds, so both happen outside the lock.
    CountTable other = counts_.with_room_for(features.hashes.size());
    const std::unique_lock lock(mutex_);
    std::swap(counts_, other);
  }
  const std::unique_lock lock(mutex_);
  const auto totals = totals_.try_emplace(std::string(scope)).first;
  counts_.add(features.hashes, salt_of(scope), label, amount);
  for (std::size_t field = 0; field < field_count; ++field)
    totals->second[label][field] += features.of(field).size() * static_cast<std::uint64_t>(amount);
  if (totals->second == Totals{}) totals_.erase(totals);
}

void Model::change_lessons(std::string_view scope, Label label, const std::optional<Precedent>& precedent,
                           int sign) {
  const std::unique_lock lock(mutex_);
  const auto taught = taught_.try_emplace(std::string(scope)).first;
  auto& [lessons, precedents] = taught->second;
  lessons[label] += static_cast<std::size_t>(sign);
  if (precedent) {
    const auto of_its_time = std::ranges::equal_range(precedents, precedent->at, {}, &Precedent::at);
    if (sign > 0) {
      precedents.insert(of_its_time.end(), *precedent);
    } else {
      precedents.erase(std::ranges::find(of_its_time, *precedent));
    }
  }
  if (lessons == LessonCounts{}) taught_.erase(taught);
}

void Model::calibrate(const Calibration& calibration) {
  const std::unique_lock lock(mutex_);
  calibration_ = calibration;
}

}  // namespace junkd
