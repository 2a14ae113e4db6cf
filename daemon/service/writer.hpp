#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "daemon/service/cluster/replica.hpp"
#include "daemon/service/refitter.hpp"
#include "daemon/service/service.hpp"
#include "storage/state_folder.hpp"

namespace junkd {

// The one thread that touches the OpenModel. Changes that wait together share a transaction and its sync.
// Results reach the other threads through the LiveState. Any thread may call any member.
class Writer final : public Replica {
 public:
  using Done = std::function<void(const std::optional<Error>&)>;

  // Throws Error as the Service's constructor does.
  Writer(LiveState& live, Service::Role role);
  ~Writer() override;

  // `done` hears, once, that the lessons are durable and in effect, or that nothing of them remains.
  void teach(const std::shared_ptr<TeachJob>& job, Done done);

  // These wait, and throw Error.
  LessonListing undo(const LessonFilter& filter, std::size_t limit);
  LessonListing lessons(const LessonFilter& filter, std::size_t limit);
  std::string mailbox_notes(std::int64_t place);
  void keep(const std::vector<MailboxNotes>& notes);
  ScoreRecord score_record();
  CheckReport check();  // by succeeding, it clears an earlier report of damage
  void restore();

  // Returns once the model follows the settings of the LiveState, or cannot for now.
  void follow_settings();

  Introduction introduce() override;
  bool enlist(const Membership& membership, std::uint64_t hash_seed) override;
  Outgoing outgoing(std::size_t most) override;
  void apply(const Step& step) override;
  [[nodiscard]] std::size_t most_lessons() const override;
  void on_commit(std::function<void()> listener) override;

  void shut_down();

 private:
  enum class Kind : std::uint8_t { change, read, check, restore };
  struct Job {
    Kind kind = Kind::read;
    std::function<void()> task = [] {};
    bool awaits_refit = false;
    Done done = [](const std::optional<Error>&) {};
    std::size_t refits_before = 0;
  };

  [[nodiscard]] bool may_write() const {
    return role_ == Service::Role::daemon || role_ == Service::Role::writer;
  }
  void submit(Job job);
  void wait_for(Job job);
  template <typename Task>
  auto ask(Kind kind, Task task, bool awaits_refit = false);
  void serve();
  std::vector<Job> next_jobs();
  void perform(std::vector<Job> jobs);
  void tend_fit(bool give_up);
  void keep_house();
  void open();
  void open_to_scan();
  void close();
  void require_database_in_place();
  void report(const std::optional<Error>& failure);
  void publish();

  LiveState& live_;
  const Service::Role role_;
  const StateFolder folder_;
  std::optional<File> lock_;

  std::mutex mutex_;  // guards the next four
  std::deque<Job> queue_;
  std::function<void()> commit_listener_;
  bool refit_ended_ = false;
  bool stopping_ = false;
  std::condition_variable wake_;

  // The thread's own.
  std::unique_ptr<OpenModel> model_;
  Refitter refitter_;
  std::vector<Job> awaiting_refit_;
  std::optional<ino_t> database_inode_;
  std::optional<Error> problem_;
  std::size_t expired_before_ = 0;  // in models that were closed
  bool rescued_ = false;
  bool needs_trimming_ = false;
  bool finished_ = false;
  std::chrono::steady_clock::time_point housekeeping_due_;

  std::thread thread_;
};

}  // namespace junkd
