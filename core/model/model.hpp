#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/min_hash.hpp"
#include "core/model/calibration.hpp"
#include "core/model/count_table.hpp"
#include "core/model/evidence.hpp"
#include "core/time.hpp"

namespace junkd {

// Counts belong to a scope: a user's name, or this for what everybody shares.
constexpr std::string_view site_scope;

using LessonCounts = PerLabel<std::size_t>;
using TotalsByScope = std::map<std::string, Totals, std::less<>>;

// What a person has said of a message, which also settles its near copies.
struct Precedent {
  Time at;
  MinHash min_hash;
  Label label = Label::ham;

  bool operator==(const Precedent&) const = default;
};

// All that the model knows about one message for one user, taken in a single instant.
struct Lookup {
  std::vector<Tally> tallies;  // one for each feature
  Totals totals;
  Calibration calibration;
  LessonCounts lessons;                // that count toward readiness
  std::optional<Precedent> precedent;  // the closest of the user's own, or else of the site's
  MinHash min_hash;                    // of the message, if it has a precedent
};

// What scoring reads. A user sees the site's counts plus their own.
// Any thread may read while one writes; the writer locks readers out for one lesson's additions at most.
class Model {
 public:
  explicit Model(CountTable counts = CountTable(), TotalsByScope totals = {});

  [[nodiscard]] Lookup look_up(const Features& features, std::string_view user,
                               const LessonCounts& needed) const;
  // What the counts alone say.
  [[nodiscard]] Evidence evidence(const Features& features, std::string_view user) const;

  // Those of the site and of `user`, and from each other user up to a third of what is `needed`.
  [[nodiscard]] LessonCounts lessons_for(std::string_view user, const LessonCounts& needed) const;
  [[nodiscard]] bool knows_user(std::string_view user) const;
  [[nodiscard]] std::size_t ready_users(const LessonCounts& needed) const;

  // What is negative takes away. `sign` is 1 or -1.
  void change_counts(std::string_view scope, Label label, const Features& features, int amount);
  void change_lessons(std::string_view scope, Label label, const std::optional<Precedent>& precedent,
                      int sign);
  void calibrate(const Calibration& calibration);

  // On the writing thread.
  [[nodiscard]] const CountTable& counts() const { return counts_; }
  [[nodiscard]] const TotalsByScope& totals() const { return totals_; }
  [[nodiscard]] const Calibration& calibration() const { return calibration_; }

 private:
  struct Taught {
    LessonCounts lessons;
    std::deque<Precedent> precedents;  // oldest first
  };

  [[nodiscard]] Lookup sum_counts(const Features& features, std::string_view user) const;
  [[nodiscard]] LessonCounts sum_lessons(std::string_view user, const LessonCounts& needed) const;

  mutable std::shared_mutex mutex_;
  CountTable counts_;
  TotalsByScope totals_;
  Calibration calibration_;
  std::map<std::string, Taught, std::less<>> taught_;  // by scope; none is empty
};

}  // namespace junkd
