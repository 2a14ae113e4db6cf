#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "core/learning/learner.hpp"
#include "daemon/service/live_state.hpp"
#include "daemon/service/service.hpp"
#include "storage/state_folder.hpp"
#include "storage/store.hpp"

namespace junkd {

// The model while its database is open.
struct OpenModel {
  OpenModel(const std::filesystem::path& file, Store::Access access) : store(file, access) {}

  Store store;
  std::unique_ptr<Ledger> ledger = store.load();
  Learner learner{*ledger, store};
  TrafficPrior traffic = store.traffic();  // as last saved
};

// The one thread that touches the database and the lessons. Changes that wait together share a transaction
// and its sync. Results reach the other threads through the LiveState. Any thread may call any member.
class Writer {
 public:
  using Task = std::function<void(OpenModel&)>;
  using Done = std::function<void(const std::optional<Error>&)>;

  // Throws Error as the Service's constructor does.
  Writer(LiveState& live, Service::Role role);
  ~Writer();

  // `done` hears, once, that the change is durable or that nothing of it remains.
  void change_later(Task task, Done done);

  // These wait, and throw Error.
  void change(Task task);
  void read(Task task);
  void check(Task task);  // a read that, by succeeding, clears an earlier report of damage
  void restore();

  // Called on the Writer's thread after each transaction. Null ends the calls.
  void on_commit(std::function<void()> listener);

  void shut_down();

 private:
  enum class Kind : std::uint8_t { change, read, check, restore };
  struct Job {
    Kind kind = Kind::read;
    Task task;
    Done done;
  };

  void submit(Job job);
  void wait_for(Kind kind, Task task);
  void serve();
  std::vector<Job> next_jobs();
  void perform(const std::vector<Job>& jobs);
  void transact(const std::vector<Job>& jobs);
  void keep_house();
  void open();
  void report(const std::optional<Error>& failure);
  void publish();

  LiveState& live_;
  const Service::Role role_;
  const StateFolder folder_;
  std::optional<File> lock_;

  // The thread's own.
  std::unique_ptr<OpenModel> model_;
  std::optional<Error> problem_;
  std::size_t expired_ = 0;
  bool needs_trimming_ = false;
  bool finished_ = false;
  std::chrono::steady_clock::time_point housekeeping_due_;

  std::mutex mutex_;  // guards the next three
  std::deque<Job> queue_;
  std::function<void()> commit_listener_;
  bool stopping_ = false;
  std::condition_variable wake_;
  std::thread thread_;
};

}  // namespace junkd
