#pragma once

#include <memory>
#include <string_view>

#include "daemon/service/service.hpp"

namespace junkd {

// The Service as a command sees it: through the control socket while a daemon runs on the state, and
// otherwise opened in this process. Members block, throw Error, and may be called from several threads.
class Client {
 public:
  // Without `role` a daemon is required: Error (unavailable) says that none runs.
  Client(const Settings& settings, std::optional<Service::Role> role);
  ~Client();

  [[nodiscard]] bool through_daemon() const;

  Judgement scan(std::string_view message, const Envelope& envelope);
  Judgement classify(std::string_view message, std::string_view user);
  Explanation explain(std::string_view message, std::string_view user);
  TeachReport teach(const TeachRequest& request);
  Status status();
  LessonListing lessons(const LessonFilter& filter, std::size_t limit);
  LessonListing undo(const LessonFilter& filter, std::size_t limit);
  std::string mailbox_notes(std::int64_t place);
  void keep(const std::vector<MailboxNotes>& notes);
  CheckReport check();
  void restore();

  // Those of the daemon, which may have been started with other flags than this command.
  Settings settings();

 private:
  struct Link;
  std::unique_ptr<Link> link_;
};

}  // namespace junkd
