#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "core/file.hpp"

namespace junkd {

// The folder that holds junkd's state. What root makes in it goes to the folder's owner, so that root's
// commands never lock the daemon out. Members throw Error.
class StateFolder {
 public:
  // Makes the folder if it is missing.
  explicit StateFolder(std::filesystem::path path);

  [[nodiscard]] std::filesystem::path database() const { return path_ / "junkd.db"; }
  [[nodiscard]] std::filesystem::path staged_restore() const { return path_ / "restore.db"; }
  [[nodiscard]] std::filesystem::path replaced_database() const { return path_ / "replaced.db"; }
  [[nodiscard]] std::filesystem::path spool() const { return path_ / "spool"; }

  // Whether the database is there and not empty.
  [[nodiscard]] bool has_model() const;

  // An empty private file, unless one is there.
  void make_file(const std::filesystem::path& file) const;
  // A drop box: any account may add files to it, but none may list or remove another's.
  void make_spool() const;

  // The right to change the database, held until the File is closed or its process dies. A command's lock
  // is waited for, up to `patience`; a daemon's is not. Error (try_again) says that somebody else has it.
  [[nodiscard]] File lock(bool for_daemon, std::chrono::milliseconds patience) const;

 private:
  void hand_to_owner(const std::filesystem::path& made) const;

  std::filesystem::path path_;
};

}  // namespace junkd
