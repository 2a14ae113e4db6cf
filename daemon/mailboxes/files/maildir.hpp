#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.hpp"

// Reading Maildirs that belong to users. The daemon may be able to read far more than they can, so nothing
// here follows a symbolic link, and only regular files are opened.
namespace junkd::maildir {

inline constexpr std::time_t clock_grain = 2;  // seconds within which a file system may give equal times

// An open directory. Members throw Error, except for what is absent, a link or of another kind.
class Directory {
 public:
  // Links in `trusted`, which the admin wrote, are followed; those in `rest` are not.
  static std::optional<Directory> open(const std::filesystem::path& trusted,
                                       const std::filesystem::path& rest);

  [[nodiscard]] std::optional<Directory> enter(const std::string& name) const;
  void list(const std::function<void(const dirent&)>& visit) const;
  [[nodiscard]] std::optional<struct stat> status_of(const std::string& name) const;

  [[nodiscard]] bool has_directory(const std::string& name) const;
  [[nodiscard]] std::optional<File> open_file(const std::string& name) const;

 private:
  struct Close {
    void operator()(DIR* stream) const { closedir(stream); }
  };

  static std::optional<Directory> open_at(int parent, const std::filesystem::path& name, int flags);

  std::unique_ptr<DIR, Close> stream_;
};

// A Maildir, or a folder in one.
struct Location {
  std::filesystem::path trusted;  // what the admin named; of a pattern, up to its first wildcard
  std::filesystem::path rest;

  [[nodiscard]] std::filesystem::path path() const { return rest.empty() ? trusted : trusted / rest; }
  Location operator/(const std::string& name) const { return {trusted, rest / name}; }
};

// Absolute, and without a last slash.
std::filesystem::path whole_path(const std::filesystem::path& path);

std::vector<Location> expand(const std::string& pattern);

// /home/ann/Maildir belongs to "ann", and /srv/mail/example.org/ann to "ann@example.org".
std::string user_of(const std::filesystem::path& maildir);

// The name, in UTF-8, of the folder in a directory such as ".Junk" or ".Gel&APY-scht". Servers write it in
// IMAP's modified UTF-7 (RFC 3501, 5.1.3) or in UTF-8.
std::string folder_name(std::string_view directory);

// What stays the same in a file's name when its flags change.
std::string_view unique_name(std::string_view file);

// The letters of its flags, such as "RS".
std::string_view flag_letters(std::string_view file);

// Whether the name is a message's, and lacks the flag that marks it as deleted.
bool is_live_message(std::string_view file);

}  // namespace junkd::maildir
