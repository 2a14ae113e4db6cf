#include "daemon/net/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <exception>
#include <latch>
#include <memory>
#include <utility>

namespace junkd {
namespace {

// The caller waits for the tasks and never for a helper, which may be queued behind that very caller. A
// helper that comes too late finds no index left, and does not touch `task`.
struct Run {
  Run(std::size_t tasks, const std::function<void(std::size_t)>& each)
      : count(tasks), task(each), unfinished(static_cast<std::ptrdiff_t>(tasks)) {}

  void take_part() {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        if (!failed) task(index);
      } catch (...) {
        if (!failed.exchange(true)) failure = std::current_exception();
      }
      unfinished.count_down();
    }
  }

  const std::size_t count;
  const std::function<void(std::size_t)>& task;
  std::atomic<std::size_t> next = 0;
  std::latch unfinished;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
};

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  constexpr std::size_t tasks_worth_a_thread = 8;
  const std::size_t threads = std::min(count / tasks_worth_a_thread, usable_cores());
  const auto run = std::make_shared<Run>(count, task);
  for (std::size_t i = 1; i < threads; ++i) {
    static boost::asio::thread_pool helpers(usable_cores() - 1);
    boost::asio::post(helpers, [run] { run->take_part(); });
  }
  run->take_part();
  run->unfinished.wait();
  if (run->failure) std::rethrow_exception(std::exchange(run->failure, {}));
}

}  // namespace junkd
