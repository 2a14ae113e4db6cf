#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "core/file.hpp"
#include "daemon/service/cluster/cluster_status.hpp"
#include "daemon/service/cluster/replica.hpp"

namespace junkd {

class LogSync;

// Keeps this host in step with the cluster, on a thread of its own, and reconnects for as long as it takes.
// Any thread may call any member.
class Replicator {
 public:
  // `replica` must outlive it.
  Replicator(std::string uri, Replica& replica);
  ~Replicator();

  void stop();

  // A host without lessons takes the cluster's hash seed, so it can learn nothing until it has met the
  // cluster once. Waits briefly for that, then throws Error (try_again).
  void await_hash_seed();

  [[nodiscard]] ClusterStatus status() const;  // without the outbox

 private:
  void run();
  void stay_in_step();
  void note_progress(const LogSync& sync);
  void note_problem(const std::string& problem);
  void wake() const;
  void clear_wake() const;
  [[nodiscard]] bool stopping() const;

  const std::string uri_;
  Replica& replica_;
  const File wake_event_;

  mutable std::mutex mutex_;  // guards all below but the thread
  std::condition_variable changed_;
  bool stopping_ = false;
  std::optional<File> socket_;  // a second descriptor of the connection, for stop() to break it with
  ClusterStatus status_;
  std::chrono::steady_clock::time_point last_in_step_ = std::chrono::steady_clock::now();

  std::thread thread_;
};

}  // namespace junkd
