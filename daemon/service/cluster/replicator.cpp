#include "daemon/service/cluster/replicator.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "daemon/service/cluster/log_sync.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto retry_pause = 500ms;
constexpr auto poll_period = 2s;  // in case a notification is lost, as behind a connection pooler
constexpr auto silence_that_means_trouble = 15s;
constexpr auto seed_patience = 3s;
constexpr auto compaction_period = 10min;
constexpr auto removals_kept_for = std::chrono::days(30);

}  // namespace

Replicator::Replicator(std::string uri, Replica& replica)
    : uri_(std::move(uri)),
      replica_(replica),
      wake_event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event") {
  if (wake_event_.descriptor() < 0) throw file_error("create", "an event");
  status_.problem = "not connected yet";
  replica_.on_commit([this] { wake(); });
  thread_ = std::thread([this] { run(); });
}

Replicator::~Replicator() { stop(); }

void Replicator::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (socket_) ::shutdown(socket_->descriptor(), SHUT_RDWR);
  }
  changed_.notify_all();
  replica_.on_commit(nullptr);
  if (thread_.joinable()) thread_.join();
}

void Replicator::await_hash_seed() {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, seed_patience, [&] { return status_.connected; })) return;
  throw Error(Fault::try_again,
              "this host cannot learn until it has reached its cluster once: " + status_.problem);
}

ClusterStatus Replicator::status() const {
  const std::lock_guard lock(mutex_);
  ClusterStatus status = status_;
  const auto silence = Clock::now() - last_in_step_;
  status.seconds_since_sync = std::chrono::duration<double>(silence).count();
  if (status.connected && silence > silence_that_means_trouble) {
    status.connected = false;
    status.problem = "PostgreSQL does not answer";
  }
  return status;
}

void Replicator::run() {
  for (;;) {
    try {
      stay_in_step();
    } catch (const std::exception& error) {
      note_problem(error.what());
    }
    std::unique_lock lock(mutex_);
    socket_.reset();
    if (changed_.wait_for(lock, retry_pause, [&] { return stopping_; })) return;
  }
}

void Replicator::stay_in_step() {
  SharedLog log(uri_);
  {
    const std::lock_guard lock(mutex_);
    socket_.emplace(::fcntl(log.connection().socket(), F_DUPFD_CLOEXEC, 0), "PostgreSQL");
  }
  LogSync sync(replica_, log);
  for (auto compaction_due = Clock::now(); !stopping();) {
    clear_wake();
    const bool busy = sync.make_round();
    note_progress(sync);
    if (busy) continue;
    if (Clock::now() >= compaction_due) {
      log.compact(removals_kept_for, replica_.most_lessons());
      compaction_due = Clock::now() + compaction_period;
    }
    log.connection().wait(wake_event_.descriptor(), poll_period);
  }
}

void Replicator::note_progress(const LogSync& sync) {
  const std::lock_guard lock(mutex_);
  if (!status_.connected) spdlog::info("connected to the cluster");
  status_ = {.connected = true, .lag = sync.lag(), .position = sync.position()};
  last_in_step_ = Clock::now();
  changed_.notify_all();
}

void Replicator::note_problem(const std::string& problem) {
  const std::lock_guard lock(mutex_);
  if (!stopping_ && status_.problem != problem) spdlog::error("out of step with the cluster: {}", problem);
  status_.connected = false;
  status_.problem = problem;
}

void Replicator::wake() const { ::eventfd_write(wake_event_.descriptor(), 1); }

void Replicator::clear_wake() const {
  eventfd_t count = 0;
  ::eventfd_read(wake_event_.descriptor(), &count);
}

bool Replicator::stopping() const {
  const std::lock_guard lock(mutex_);
  return stopping_;
}

}  // namespace junkd
