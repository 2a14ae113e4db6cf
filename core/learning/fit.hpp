#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/learning/lesson.hpp"
#include "core/learning/weighing.hpp"

namespace junkd {

// All that a Fit depends on besides the lessons.
struct FitRules {
  std::vector<std::string> trusted_users;  // whose lessons are the site's own
  std::size_t most_counts = SIZE_MAX;      // past this many, further lessons get no weight

  [[nodiscard]] std::string_view scope_of(const LessonKey& key) const;
  bool operator==(const FitRules&) const = default;
};

// What a lesson adds to the counts of the site, and to those of its user.
struct Contribution {
  Weight to_site = 0;
  Weight to_user = 0;

  bool operator==(const Contribution&) const = default;
};

// A training lesson whose label the others contradict.
struct DoubtedLesson {
  LessonKey key;
  ScoredLesson score;
};

// How much each lesson counts, and the Model that is their sum. One thread uses a Fit; any may read its
// Model.
struct Fit {
  FitRules rules;
  Time horizon = Time::min();                        // of the lessons that were fitted together
  std::map<LessonKey, Contribution> contributions;   // none is zero
  std::map<std::string, TrackRecord> track_records;  // by voice
  std::vector<ScoredLesson> sorted_mail;             // the site's latest fair samples
  std::vector<ScoredLesson> corrections;             // and its latest other lessons
  std::vector<DoubtedLesson> doubted;
  std::shared_ptr<Model> model = std::make_shared<Model>();

  // Weighs one more lesson against those that are there, which keep their weights.
  void add(const Lesson& lesson, const Features& features);
  void set(const Lesson& lesson, const Features& features, const Contribution& contribution);
};

// The lessons for one refit. It is a copy, so that another thread can work on it.
struct FitInput {
  FitRules rules;
  Time horizon = Time::min();
  std::vector<Lesson> lessons;  // by key
  // Up to here, the easy lessons have given up their features, so those that are left are no fair sample.
  PerLabel<Time> thinned_until{Time::min(), Time::min()};
};

// Weighs each lesson against all the others. The result depends on nothing else. None if it is stopped.
std::optional<Fit> refit(const FitInput& input, Archive& archive, const std::stop_token& stop = {});

}  // namespace junkd
