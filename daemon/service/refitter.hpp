#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "daemon/service/open_model.hpp"

namespace junkd {

// Decides when a stale model is refitted, and has a large one refitted on a thread of its own. Its members
// are for the Writer's thread.
class Refitter {
 public:
  using Clock = std::chrono::steady_clock;

  // Without `wake`, every refit is done on the spot. It is called, on another thread, when tend() has work.
  explicit Refitter(std::function<void()> wake) : wake_(std::move(wake)) {}

  // More lessons of a batch are about to come, which would only outdate a refit.
  void expect_more(bool more);

  // Installs a refit that has ended, or starts one that is due: at once if somebody `waits` for it. Returns
  // whether the model changed. Throws Error.
  bool tend(OpenModel& model, bool waits);

  // Counts the refits that have been started, and says which was the last to be installed.
  [[nodiscard]] std::size_t started() const { return started_; }
  [[nodiscard]] std::size_t installed() const { return installed_; }

  // Before the model is closed.
  void cancel();

 private:
  void start(OpenModel& model);

  std::function<void()> wake_;
  std::size_t started_ = 0;
  std::size_t installed_ = 0;
  Clock::time_point started_at_;
  Clock::time_point rested_at_;
  Clock::time_point batch_over_at_;
  std::future<std::optional<Fit>> result_;
  std::jthread thread_;
};

}  // namespace junkd
