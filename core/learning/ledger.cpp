#include "core/learning/ledger.hpp"

#include <algorithm>
#include <tuple>

namespace junkd {
namespace {

// What a lesson does to the Model apart from the counts.
void enrol(const Fit& fit, const Lesson& lesson, int sign) {
  if (!lesson.stands()) return;
  const Teaching& teaching = lesson.teaching;
  std::optional<Precedent> precedent;
  if (!teaching.training && lesson.min_hash != MinHash{})
    precedent = {teaching.at, lesson.min_hash, teaching.label};
  fit.model->change_lessons(fit.rules.scope_of(lesson.key), teaching.label, precedent, sign);
}

// Whether a change shows among the lessons that `pick` takes.
bool alters(const Change& change, const auto& pick) {
  const bool was = change.before && pick(*change.before);
  const bool is = change.after && pick(*change.after);
  return was != is || (was && change.before->teaching != change.after->teaching);
}

bool alters_fit(const Change& change, Time horizon) {
  return alters(change, [&](const Lesson& lesson) {
    return lesson.is_fitted_by(horizon) || (lesson.teaching.calls_refit && lesson.teaching.at == horizon);
  });
}

}  // namespace

void Ledger::apply(const Change& change) {
  if (refit_horizon_ && alters_fit(change, *refit_horizon_)) refit_horizon_.reset();
  const Time horizon = fit_.horizon;
  const auto& [before, after, features, at] = change;
  stale_ = stale_ || alters_fit(change, horizon) ||
           (after && after->teaching.calls_refit && after->teaching.at > horizon);

  const auto is_weighed = [&](const Lesson& lesson) {
    return lesson.teaching.at > horizon ? lesson.features_kept : lesson.is_fitted_by(horizon);
  };
  if (alters(change, is_weighed)) {
    if (before && is_weighed(*before)) leave(*before, features.get());
    if (after && is_weighed(*after)) join(*after, features.get());
  }
  if (after) enrol(fit_, *after, 1);
  if (before) enrol(fit_, *before, -1);
  if (before) book_.erase(before->key);
  if (after) book_.insert(*after);
}

void Ledger::join(const Lesson& lesson, const Features* features) {
  const Time at = lesson.teaching.at;
  const bool in_turn =
      features != nullptr && at > fit_.horizon &&
      (tail_.empty() || std::tie(tail_.back().at, tail_.back().key) < std::tie(at, lesson.key));
  if (in_turn) tail_.push_back({at, lesson.key, fit_.track_records[lesson.key.voice()]});
  stale_ = stale_ || !in_turn;
  if (features != nullptr) fit_.add(lesson, *features);
}

void Ledger::leave(const Lesson& lesson, const Features* features) {
  if (!tail_.empty() && tail_.back().key == lesson.key) {
    fit_.track_records[lesson.key.voice()] = tail_.back().track_record;
    tail_.pop_back();
  } else {
    stale_ = true;
  }
  if (fit_.contributions.contains(lesson.key)) fit_.set(lesson, *features, {});
}

FitInput Ledger::begin_refit(const FitRules& rules) {
  FitInput input{rules};
  for (const Lesson& lesson : book_.all()) {
    if (lesson.teaching.calls_refit) input.horizon = std::max(input.horizon, lesson.teaching.at);
  }
  for (const Lesson& lesson : book_.all()) {
    const Teaching& teaching = lesson.teaching;
    if (lesson.is_fitted_by(input.horizon)) {
      input.lessons.push_back(lesson);
    } else if (lesson.key.user.empty() && teaching.training && teaching.at <= input.horizon &&
               lesson.stands()) {
      input.thinned_until[teaching.label] = std::max(input.thinned_until[teaching.label], teaching.at);
    }
  }
  refit_horizon_ = input.horizon;
  return input;
}

void Ledger::install(Fit fit, Archive& archive) {
  std::vector<TailEntry> tail;
  bool stale = false;
  for (const Lesson* lesson : book_.oldest_first([](const Lesson&) { return true; })) {
    enrol(fit, *lesson, 1);
    if (lesson->teaching.at <= fit.horizon) continue;
    stale = stale || lesson->teaching.calls_refit;
    if (!lesson->features_kept) continue;
    tail.push_back({lesson->teaching.at, lesson->key, fit.track_records[lesson->key.voice()]});
    fit.add(*lesson, *archive.features_of(lesson->key));
  }
  fit_ = std::move(fit);
  tail_ = std::move(tail);
  stale_ = stale;
}

}  // namespace junkd
