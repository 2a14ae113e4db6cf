#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/service/reports.hpp"

namespace junkd::http {

using VerdictCounts = std::array<std::uint64_t, verdict_names.size()>;

// Counts what the Service has done since the start. Any thread may call it.
class Activity {
 public:
  using Minute = std::chrono::sys_time<std::chrono::minutes>;

  static constexpr std::array<double, 12> latency_bounds = {0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025,
                                                            0.005,   0.01,   0.025,   0.1,    0.5,   2.5};
  static constexpr std::chrono::days timeline_span{7};

  struct Totals {
    std::map<std::string, VerdictCounts, std::less<>> by_door;
    std::array<std::uint64_t, latency_bounds.size() + 1> by_latency{};  // the last is past every bound
    double scan_seconds = 0;
    std::uint64_t taught_spam = 0;
    std::uint64_t taught_ham = 0;
    std::uint64_t forgotten = 0;
    std::uint64_t failed_lessons = 0;
  };
  struct Period {
    Minute start;
    VerdictCounts verdicts{};
  };

  void count_scan(std::string_view door, Verdict verdict, std::chrono::nanoseconds took, Time now);
  void count_lessons(const TeachRequest& request, const TeachReport& report);

  [[nodiscard]] Totals totals() const;

  // `count` periods of `length`, oldest first, of which the last holds `now`.
  [[nodiscard]] std::vector<Period> timeline(std::chrono::minutes length, int count, Time now) const;

 private:
  mutable std::mutex mutex_;
  Totals totals_;
  std::deque<Period> minutes_;  // those that had mail
};

}  // namespace junkd::http
