#include "daemon/service/refitter.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace junkd {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_gap_in_a_batch = 30s;
constexpr int rest_per_work = 4;  // however much feedback comes, a fifth of a core
constexpr int niceness = 10;

}  // namespace

void Refitter::expect_more(bool more) {
  batch_over_at_ = Clock::now() + (more ? longest_gap_in_a_batch : 0s);
}

bool Refitter::tend(OpenModel& model, bool waits) {
  bool overtaken = false;
  if (result_.valid()) {
    if (result_.wait_for(0s) != std::future_status::ready) return false;
    thread_.join();
    rested_at_ = Clock::now() + rest_per_work * (Clock::now() - started_at_);
    overtaken = !model.install(std::move(*std::exchange(result_, {}).get()));
    if (!overtaken) {
      installed_ = started_;
      return true;
    }
  }
  if (!model.needs_refit() || (!waits && (Clock::now() < batch_over_at_ || model.is_shrinking())))
    return false;
  // Whoever waits must not be overtaken again and again.
  if (!wake_ || model.refits_in_a_moment() || (waits && overtaken)) {
    ++started_;
    model.refit_now();
    installed_ = started_;
    return true;
  }
  if (waits || Clock::now() >= rested_at_) start(model);
  return false;
}

void Refitter::start(OpenModel& model) {
  OpenModel::RefitTask work = model.begin_refit();
  std::promise<std::optional<Fit>> promise;
  result_ = promise.get_future();
  ++started_;
  started_at_ = Clock::now();
  thread_ = std::jthread(
      [this, work = std::move(work), promise = std::move(promise)](const std::stop_token& stop) mutable {
        ::setpriority(PRIO_PROCESS, static_cast<id_t>(::gettid()), niceness);
        try {
          promise.set_value(std::exchange(work, {})(stop));
        } catch (...) {
          promise.set_exception(std::current_exception());
        }
        wake_();
      });
}

void Refitter::cancel() {
  thread_ = {};
  result_ = {};
}

}  // namespace junkd
