#include "core/learning/lesson.hpp"

#include <algorithm>
#include <numeric>

namespace junkd {

bool Lesson::weightless() const {
  return teaching.weightless() && std::ranges::all_of(earlier, &Teaching::weightless);
}

std::size_t Lesson::feature_count() const {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
}

std::vector<CountChange> Lesson::count_changes(bool subtract) const {
  std::vector<CountChange> changes;
  const auto add = [&](std::string_view target, const Weights& weights) {
    if (weights != Weights{}) changes.push_back({std::string(target), teaching.label, weights, subtract});
  };
  add(scope(), teaching.weights);
  add(site_scope, teaching.seconded_weights);
  return changes;
}

std::vector<CountChange> Change::count_changes() const {
  if (before && after && before->count_changes(false) == after->count_changes(false)) return {};
  // Adding first keeps entries from being removed and inserted again.
  std::vector<CountChange> changes = after ? after->count_changes(false) : std::vector<CountChange>{};
  if (before) std::ranges::move(before->count_changes(true), std::back_inserter(changes));
  return changes;
}

}  // namespace junkd
