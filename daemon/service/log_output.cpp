#include "daemon/service/log_output.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

namespace junkd {
namespace {

constexpr std::size_t largest_queue = 256U << 10U;
constexpr std::chrono::seconds exit_patience{1};

std::atomic<std::uint64_t> dropped = 0;

void drop(std::string_view lines) { dropped += std::ranges::count(lines, '\n'); }

void write_or_drop(std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, lines.data(), lines.size());
    if (written >= 0) {
      lines.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd output{STDERR_FILENO, POLLOUT, 0};
      ::poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return drop(lines);
    }
  }
}

// Never destroyed, since its thread may be stuck in a write when the process ends.
class Queue {
 public:
  static Queue& instance() {
    static auto* const queue = new Queue;
    return *queue;
  }

  bool add(std::string_view lines) {
    {
      const std::lock_guard lock(mutex_);
      if (waiting_.size() >= largest_queue) return false;
      waiting_ += lines;
    }
    changed_.notify_all();
    return true;
  }

 private:
  Queue() {
    std::thread([this] { run(); }).detach();
    std::atexit([] { instance().await_empty(); });
  }

  [[noreturn]] void run() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [&] { return !waiting_.empty(); });
      writing_.swap(waiting_);
      lock.unlock();
      write_or_drop(writing_);
      lock.lock();
      writing_.clear();
      changed_.notify_all();
    }
  }

  void await_empty() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, exit_patience, [&] { return waiting_.empty() && writing_.empty(); });
  }

  std::mutex mutex_;  // for changing either string
  std::string waiting_;
  std::string writing_;
  std::condition_variable changed_;
};

bool goes_to_a_file() {
  struct stat status{};
  return ::fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

bool write_to_log(std::string_view lines) {
  // A file has no reader to wait for, and written at once it keeps the last lines before a crash.
  static const bool at_once = goes_to_a_file();
  if (at_once) {
    write_or_drop(lines);
  } else if (!Queue::instance().add(lines)) {
    drop(lines);
    return false;
  }
  return true;
}

std::uint64_t dropped_log_lines() { return dropped; }

}  // namespace junkd
