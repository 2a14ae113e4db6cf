#include "daemon/mailboxes/files/maildir.hpp"

#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include <cerrno>
#include <span>

#include "core/ascii.hpp"
#include "core/file.hpp"
#include "core/mail/charsets.hpp"
#include "core/mail/text_search.hpp"

namespace junkd::maildir {
namespace {

// A file that was renamed meanwhile, or a link, is nothing to read. Any other failure must not pass for that.
std::nullopt_t absent_or_fail(const std::string& name) {
  if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP) throw file_error("read", name);
  return std::nullopt;
}

}  // namespace

std::optional<Directory> Directory::open_at(int parent, const std::filesystem::path& name, int flags) {
  const int descriptor = openat(parent, name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags);
  if (descriptor < 0) return absent_or_fail(name);
  Directory directory;
  directory.stream_.reset(fdopendir(descriptor));
  if (!directory.stream_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  return directory;
}

std::optional<Directory> Directory::open(const std::filesystem::path& trusted,
                                         const std::filesystem::path& rest) {
  auto directory = open_at(AT_FDCWD, trusted, 0);
  for (const auto& step : rest) {
    if (directory) directory = directory->enter(step);
  }
  return directory;
}

std::optional<Directory> Directory::enter(const std::string& name) const {
  return open_at(dirfd(stream_.get()), name, O_NOFOLLOW);
}

void Directory::list(const std::function<void(const dirent&)>& visit) const {
  rewinddir(stream_.get());
  for (errno = 0; const dirent* entry = readdir(stream_.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(*entry);
  }
  if (errno != 0) throw file_error("list", "a folder");
}

std::optional<struct stat> Directory::status_of(const std::string& name) const {
  struct stat status{};
  if (fstatat(dirfd(stream_.get()), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
    return absent_or_fail(name);
  return status;
}

bool Directory::has_directory(const std::string& name) const {
  const auto status = status_of(name);
  return status && S_ISDIR(status->st_mode);
}

std::optional<File> Directory::open_file(const std::string& name) const {
  const auto status = status_of(name);
  if (!status || !S_ISREG(status->st_mode)) return std::nullopt;
  // It may have become a link or a pipe since.
  const int descriptor =
      openat(dirfd(stream_.get()), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return absent_or_fail(name);
  return File(descriptor, name);
}

std::filesystem::path whole_path(const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

std::vector<Location> expand(const std::string& pattern) {
  const std::filesystem::path whole = whole_path(pattern);
  std::filesystem::path trusted;
  for (const auto& step : whole.parent_path()) {
    if (step.native().find_first_of("*?[\\") != std::string::npos) break;
    trusted /= step;
  }

  std::vector<Location> found;
  glob_t matches{};
  if (glob(whole.c_str(), GLOB_ONLYDIR, nullptr, &matches) == 0) {
    for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
      found.push_back({trusted, std::filesystem::path(match).lexically_relative(trusted)});
    }
  }
  globfree(&matches);
  return found;
}

std::string user_of(const std::filesystem::path& maildir) {
  const std::string last = ascii::lower(maildir.filename().native());
  const auto home =
      last == "maildir" || last == ".maildir" || last == "mail" ? maildir.parent_path() : maildir;
  const std::string user = home.filename();
  const std::string above = home.parent_path().filename();
  const bool under_domain = user.find('@') == std::string::npos && above.find('.', 1) != std::string::npos;
  return under_domain ? user + '@' + above : user;
}

std::string folder_name(std::string_view directory) {
  if (directory.starts_with('.')) directory.remove_prefix(1);
  std::string storage;
  return std::string(to_utf8(directory, is_ascii(directory) ? "utf-7-imap" : "utf-8", storage));
}

std::string_view unique_name(std::string_view file) {
  // Where a file system forbids ':', programs write ';' or '!'.
  return file.substr(0, std::min({file.find(':'), file.rfind(";2,"), file.rfind("!2,")}));
}

std::string_view flag_letters(std::string_view file) {
  std::string_view info = file.substr(unique_name(file).size());
  take_until(info, ',');
  return take_until(info, ',');
}

bool is_live_message(std::string_view file) {
  return !file.starts_with('.') && flag_letters(file).find('T') == std::string_view::npos;
}

}  // namespace junkd::maildir
