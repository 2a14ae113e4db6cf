#pragma once

#include <cstdint>
#include <ctime>
#include <deque>
#include <filesystem>
#include <optional>
#include <unordered_map>

namespace junkd::maildir {

// What one Maildir's Junk held when it was last looked at. It keeps hashes only, no text of the mail.
struct JunkInventory {
  struct Entry {
    std::uint64_t fingerprint = 0;  // recognises the message under another file name
    bool copied = false;            // its original stayed outside Junk, so finding it there means nothing
  };

  std::time_t looked_at = 0;
  std::unordered_map<std::uint64_t, Entry> junk;  // by the hash of the file's unique name
  std::deque<std::uint64_t> rescued;              // fingerprints of mail moved out of Junk, oldest first

  // None if the file is missing or is no inventory.
  static std::optional<JunkInventory> load(const std::filesystem::path& file);

  // Replaces the file at once or not at all. Throws Error.
  void save(const std::filesystem::path& file) const;
};

}  // namespace junkd::maildir
