#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/learning/fit.hpp"
#include "core/learning/lesson_book.hpp"

namespace junkd {

// The lessons and the Model that follows from them, kept in step. The lessons up to the latest that calls for
// a refit are fitted together, and the rest, the tail, are added in order. So scores are a function of the
// lessons alone, which makes undo exact and hosts agree. A change to anything but the end of the tail also
// takes effect at once, but leaves the Ledger stale: only near that function, until the next refit. One
// thread uses a Ledger; any may read its Model.
class Ledger {
 public:
  // For a lesson that is stored already. An install() must follow.
  void adopt(Lesson lesson) { book_.insert(std::move(lesson)); }

  void apply(const Change& change);

  [[nodiscard]] bool is_stale(const FitRules& rules) const { return stale_ || rules != fit_.rules; }
  [[nodiscard]] std::size_t tail_size() const { return tail_.size(); }

  // What refit() needs. Changes may go on meanwhile, and the result can be installed unless they have
  // overtaken it.
  [[nodiscard]] FitInput begin_refit(const FitRules& rules);
  [[nodiscard]] bool refit_is_overtaken() const { return !refit_horizon_; }

  // Takes over a Fit of the lessons, with its Model, and adds the tail to it. If that throws, nothing
  // changes.
  void install(Fit fit, Archive& archive);

  [[nodiscard]] const LessonBook& book() const { return book_; }
  [[nodiscard]] const Fit& fit() const { return fit_; }
  [[nodiscard]] const Model& model() const { return *fit_.model; }

 private:
  struct TailEntry {
    Time at;
    LessonKey key;
    TrackRecord track_record;  // of its user, before it
  };

  void join(const Lesson& lesson, const Features* features);
  void leave(const Lesson& lesson, const Features* features);

  LessonBook book_;
  Fit fit_;
  std::vector<TailEntry> tail_;
  bool stale_ = false;
  std::optional<Time> refit_horizon_;
};

}  // namespace junkd
