#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd {

// Hears of what the Service does, on the thread that did it. Calls come concurrently and must be quick.
class ServiceObserver {
 public:
  virtual ~ServiceObserver() = default;
  virtual void scanned(std::string_view message, const Envelope& envelope, const Judgement& judgement,
                       std::chrono::nanoseconds took) = 0;
  virtual void taught(const TeachRequest& request, const TeachReport& report) = 0;
};

// The one filter behind every door. Any thread may call any member.
class Service {
 public:
  enum class Role : std::uint8_t {
    daemon,     // owns the state; starts even if the database is unusable for now, and keeps trying
    writer,     // a command that changes the state while no daemon runs
    reader,     // a command that changes nothing
    previewer,  // the same, but to it a missing state is an empty one
  };

  // Throws Error if the state cannot be opened in that role.
  Service(Settings settings, Role role);
  ~Service();

  [[nodiscard]] std::shared_ptr<const Settings> settings() const;
  // Throws Error, and keeps the old settings, if a file that the new ones name cannot be read.
  void reload(Settings settings);

  // Finishes the teaching that has been accepted. From then on, all that needs the database fails.
  void shut_down();

  // Before any other thread uses the Service. `observer` must outlive it.
  void observe(ServiceObserver& observer);

  // These three never wait for the database. A failure is the verdict `error`.
  // Only scan() is for live mail: it logs a line, moves the prior and tells the observers. The other two
  // take a user, not an address: see user_for().
  Judgement scan(std::string_view message, const Envelope& envelope) noexcept;
  [[nodiscard]] Judgement classify(std::string_view message, std::string_view user) const noexcept;
  [[nodiscard]] Explanation explain(std::string_view message, std::string_view user) const;

  // Reads the messages on the calling thread and returns. `done` is called, perhaps on another thread,
  // when the lessons are durable and in effect, or have failed. The caller has checked who may teach.
  void teach(TeachRequest request, std::function<void(TeachReport)> done);

  // None of these waits for the database. The first two answer as the UserMap does; owner_of() serves
  // teaching, and throws Error (usage) for an address that is no fit name.
  [[nodiscard]] std::string owner_of(std::string_view address) const;
  [[nodiscard]] std::string user_for(std::string_view address) const;
  [[nodiscard]] Status status() const;

  // The rest block while the database is busy, and throw Error.
  [[nodiscard]] LessonListing lessons(const LessonFilter& filter, std::size_t limit) const;
  LessonListing undo(const LessonFilter& filter, std::size_t limit);
  [[nodiscard]] ScoreRecord score_record() const;
  [[nodiscard]] std::string mailbox_notes(std::int64_t place) const;  // empty if there are none
  void keep(const std::vector<MailboxNotes>& notes);

  // Proves the database sound, and that its counts and those in memory equal the sum of its lessons.
  CheckReport check();

  // Replaces the database by the one that stage_restore() has put in the state folder.
  void restore();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace junkd
