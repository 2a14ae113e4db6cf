#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <functional>
#include <vector>

#include "daemon/mailboxes/files/maildir.hpp"
#include "daemon/service/reports.hpp"
#include "daemon/settings/settings.hpp"

namespace junkd::maildir {

inline constexpr std::size_t max_junk_messages = 200'000;  // in one Maildir; past it, look() throws
inline constexpr std::size_t max_folders = 10'000;         // likewise
inline constexpr std::size_t max_junk_folders = 16;        // further ones are not looked at
inline constexpr std::size_t max_rescued = 1000;           // remembered, in case they go back to Junk

// Finds what the user of one Maildir has moved into and out of Junk, by comparing Junk with an inventory.
class JunkWatch {
 public:
  // Returns once the lessons are durable, or throws.
  using Teacher = std::function<void(std::vector<TeachRequest::Item>)>;

  JunkWatch(Location location, const std::filesystem::path& inventory_folder);

  // Teaches the moves since the last look, which may have been another process's. The first look ever only
  // takes stock. While Junk is unchanged, no folder of mail is listed and no message read.
  // If it throws, the next look finds the same moves again.
  void look(const Settings& settings, const Teacher& teach, std::time_t now = std::time(nullptr));

 private:
  Location location_;
  std::filesystem::path inventory_file_;
  std::vector<std::int64_t> settled_stamps_;  // of Junk's directories; empty if they must be listed
  std::time_t looked_at_ = 0;
};

}  // namespace junkd::maildir
