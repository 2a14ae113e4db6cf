#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "core/file.hpp"

namespace junkd {

// The folder that holds junkd's state. Its owner may have put links in it, so root touches what is in it only
// within an AsOwner. Members throw Error.
class StateFolder {
 public:
  explicit StateFolder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path database() const { return path_ / "junkd.db"; }
  [[nodiscard]] std::filesystem::path staged_restore() const { return path_ / "restore.db"; }
  [[nodiscard]] std::filesystem::path replaced_database() const { return path_ / "replaced.db"; }
  [[nodiscard]] std::filesystem::path rescued_database() const { return path_ / "rescued.db"; }
  [[nodiscard]] std::filesystem::path spool() const { return path_ / "spool"; }

  // For what only reads, to which a missing folder is a mistyped one.
  void require() const;
  // Whether the database is there and not empty. Requires the folder.
  [[nodiscard]] bool has_model() const;

  // None if the database or its write-ahead log is missing.
  [[nodiscard]] std::optional<ino_t> database_inode() const;
  // What is wrong if the database that was opened with this inode is no longer there.
  [[nodiscard]] std::optional<Error> displacement(std::optional<ino_t> opened) const;

  // The folder itself, unless it is there. make_file() and lock() do this first.
  void make() const;
  // An empty private file, unless one is there.
  void make_file(const std::filesystem::path& file) const;
  // A drop box: any account may add files to it, but none may list or remove another's.
  void make_spool() const;

  // The right to change the database, held until the File is closed or its process dies. A command's lock
  // is waited for, up to `patience`; a daemon's is not. Error (try_again) says that somebody else has it.
  [[nodiscard]] File lock(bool for_daemon, std::chrono::milliseconds patience) const;

 private:
  std::filesystem::path path_;
};

// Removes a file that is written under a provisional name, if it is so old that its writer must have died.
void remove_if_abandoned(const std::filesystem::path& draft);

}  // namespace junkd
