#pragma once

#include <filesystem>
#include <future>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <thread>

#include "daemon/service/service.hpp"
#include "storage/state_folder.hpp"

// Feedback that could not be learnt when it was given waits as a file in the state's spool, because Dovecot
// never tries again. The file's owner is its credential.
namespace junkd {

// Returns once it is on the disk. Throws Error, also for a quota that is used up.
void spool_feedback(const StateFolder& state, const TeachRequest::Item& item, const std::string& user);

// Why this process could not learn from the spool; empty if it could. Only a daemon misses one that is not
// there.
std::string spool_problem(const StateFolder& state, bool for_daemon);

// Learns what is in the spool, oldest first, at once and then every few seconds. A file that is malformed
// or not permitted is logged and left, and is tried again when the settings have been reloaded.
// It also clears away the drafts that killed commands have left in the state.
class SpoolReader {
 public:
  // Waits a moment for the first pass, so that a small backlog is in effect before mail is scanned.
  explicit SpoolReader(Service& service);

 private:
  void run(const std::stop_token& stop);
  void make_round(const std::stop_token& stop);
  void learn(std::span<const std::filesystem::path> files, const std::stop_token& stop);
  void refuse(const std::filesystem::path& file, const Error& why);

  Service& service_;
  std::shared_ptr<const Settings> settings_;
  std::set<std::filesystem::path> refused_;
  std::string problem_;  // as last logged
  std::promise<void> first_pass_;
  std::jthread thread_;
};

}  // namespace junkd
