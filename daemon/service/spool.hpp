#pragma once

#include <filesystem>
#include <future>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "daemon/service/service.hpp"

// Feedback that could not be learnt when it was given waits as a file in the state's spool, because Dovecot
// never tries again. The file's owner is its credential.
namespace junkd {

// Returns once it is on the disk. Throws Error.
void spool_feedback(const std::filesystem::path& spool, const TeachRequest::Item& item,
                    const std::string& user);

// Learns what is in the spool, oldest first, at once and then every few seconds. A file that is malformed
// or not permitted is logged and left, and is tried again when the settings have been reloaded.
class SpoolReader {
 public:
  // Waits a moment for the first pass, so that a small backlog is in effect before mail is scanned.
  explicit SpoolReader(Service& service);

 private:
  void run(const std::stop_token& stop);
  void learn_waiting_files(const std::stop_token& stop);
  void refuse(const std::filesystem::path& file, const Error& why);

  Service& service_;
  std::shared_ptr<const Settings> settings_;
  std::set<std::filesystem::path> refused_;
  std::promise<void> first_pass_;
  std::jthread thread_;
};

}  // namespace junkd
