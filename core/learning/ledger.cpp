#include "core/learning/ledger.hpp"

#include <algorithm>
#include <bit>

namespace junkd {
namespace {

// The newest few samples wait until they make a full step, so that most lessons need no new fit.
std::size_t waiting_samples(std::size_t samples) {
  constexpr std::size_t steps_per_doubling = 32;
  constexpr std::size_t longest_step = 64;
  return samples % std::clamp<std::size_t>(std::bit_floor(samples / steps_per_doubling), 1, longest_step);
}

Calibration fit_calibration(const LessonBook::Shelf& shelf) {
  PerLabel<std::vector<Evidence>> samples;
  for (const Label label : both_labels) {
    std::size_t to_skip = waiting_samples(shelf.fair_samples[label]);
    const std::size_t wanted = std::min(Calibration::window, shelf.fair_samples[label] - to_skip);
    for (auto lesson = shelf.lessons[label].rbegin(); samples[label].size() < wanted; ++lesson) {
      if (!(*lesson)->teaching.fair_sample) continue;
      if (to_skip > 0) {
        --to_skip;
      } else {
        samples[label].push_back((*lesson)->teaching.before);
      }
    }
    std::ranges::reverse(samples[label]);
  }
  return Calibration::fit({samples.ham, samples.spam});
}

}  // namespace

Ledger::Ledger(CountTable counts) : model_(std::make_shared<Model>(std::move(counts))) {}

Ledger::Ledger(const Ledger& other)
    : book_(other.book_),
      model_(std::make_shared<Model>(*other.model_)),
      calibrations_(other.calibrations_),
      unsettled_(other.unsettled_) {}

void Ledger::adopt(Lesson lesson) {
  for (const CountChange& change : lesson.count_changes(false)) model_->change_totals(change, lesson.sizes);
  insert(std::move(lesson));
}

void Ledger::apply(const Change& change) {
  for (const CountChange& counts : change.count_changes()) model_->change_counts(counts, *change.features);
  if (change.before && change.after && change.before->teaching == change.after->teaching) {
    book_.erase(change.key());
    book_.insert(*change.after);
    return;
  }
  if (change.before) {
    book_.erase(change.key());
    unsettle(*change.before, change.before->teaching.fair_sample);
  }
  if (change.after) insert(*change.after);
}

void Ledger::insert(Lesson lesson) {
  const Lesson& stored = book_.insert(std::move(lesson));
  const LessonBook::Shelf& shelf = book_.shelf(stored.scope());
  const Label label = stored.teaching.label;
  const bool waits =
      *shelf.lessons[label].rbegin() == &stored && waiting_samples(shelf.fair_samples[label]) > 0;
  unsettle(stored, stored.teaching.fair_sample && !waits);
}

void Ledger::unsettle(const Lesson& lesson, bool samples_changed) {
  const std::string scope(lesson.scope());
  unsettled_.insert(scope);
  if (samples_changed) calibrations_.erase(scope);
}

void Ledger::settle() {
  for (const std::string& scope : unsettled_) {
    const LessonBook::Shelf& shelf = book_.shelf(scope);
    if (!calibrations_.contains(scope)) calibrations_[scope] = fit_calibration(shelf);
    model_->publish(scope, {{shelf.lessons.ham.size(), shelf.lessons.spam.size()}, calibrations_[scope]});
    if (shelf.size() == 0) calibrations_.erase(scope);
  }
  unsettled_.clear();
}

}  // namespace junkd
