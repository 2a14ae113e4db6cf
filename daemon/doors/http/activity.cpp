#include "daemon/doors/http/activity.hpp"

#include <algorithm>

namespace junkd::http {

void Activity::count_scan(std::string_view door, Verdict verdict, std::chrono::nanoseconds took, Time now) {
  const auto column = static_cast<std::size_t>(verdict);
  const double seconds = std::chrono::duration<double>(took).count();
  const auto bucket = std::ranges::lower_bound(latency_bounds, seconds) - latency_bounds.begin();
  const auto minute = std::chrono::floor<std::chrono::minutes>(now);

  const std::scoped_lock lock(mutex_);
  auto counts = totals_.by_door.find(door);
  if (counts == totals_.by_door.end()) counts = totals_.by_door.emplace(door, VerdictCounts{}).first;
  ++counts->second[column];
  ++totals_.by_latency[static_cast<std::size_t>(bucket)];
  totals_.scan_seconds += seconds;

  if (minutes_.empty() || minutes_.back().start != minute) minutes_.push_back({minute});
  ++minutes_.back().verdicts[column];
  if (std::chrono::minutes(minutes_.size()) > timeline_span) minutes_.pop_front();
}

void Activity::count_lessons(const TeachRequest& request, const TeachReport& report) {
  const std::scoped_lock lock(mutex_);
  for (const auto& item : request.items) {
    if (report.failure) {
      ++totals_.failed_lessons;
    } else if (!item.label) {
      ++totals_.forgotten;
    } else {
      ++(item.label == Label::spam ? totals_.taught_spam : totals_.taught_ham);
    }
  }
}

Activity::Totals Activity::totals() const {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

std::vector<Activity::Period> Activity::timeline(std::chrono::minutes length, int count, Time now) const {
  const Minute first((now.time_since_epoch() / length - (count - 1)) * length);
  std::vector<Period> periods(static_cast<std::size_t>(count));
  for (int i = 0; Period & period : periods) period.start = first + i++ * length;

  const std::scoped_lock lock(mutex_);
  for (const auto& [start, verdicts] : minutes_) {
    if (start < first || start > now) continue;
    VerdictCounts& sums = periods[static_cast<std::size_t>((start - first) / length)].verdicts;
    std::ranges::transform(sums, verdicts, sums.begin(), std::plus());
  }
  return periods;
}

}  // namespace junkd::http
