#include "storage/state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <ctime>
#include <thread>

namespace junkd {
namespace {

using namespace std::chrono_literals;

// Others may reach the control socket and the spool, but not list the folder.
constexpr mode_t folder_mode = 0711;
constexpr mode_t spool_mode = 01733;

// Locks on single bytes of the lock file. The kernel drops them with the process, so none goes stale.
constexpr off_t daemon_byte = 0;
constexpr off_t writer_byte = 1;

bool try_lock(const File& file, off_t byte) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return ::fcntl(file.descriptor(), F_OFD_SETLK, &range) == 0;
}

bool is_locked(const File& file, off_t byte) {
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
  return ::fcntl(file.descriptor(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

// Far longer than it takes to write and check the largest backup.
constexpr auto draft_lifetime = 10min;

// The mode is set apart because of the umask.
void make_folder(const std::filesystem::path& folder, mode_t mode) {
  if (::mkdir(folder.c_str(), mode) == 0) {
    ::chmod(folder.c_str(), mode);
  } else if (errno != EEXIST) {
    throw Error(Fault::cannot_create, file_error("make the folder", folder).what());
  } else if (struct stat status{}; ::stat(folder.c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) {
    throw Error(Fault::cannot_create, fmt::format("{} is not a folder", folder.native()));
  }
}

}  // namespace

void StateFolder::make() const {
  std::error_code reported_below;
  std::filesystem::create_directories((path_ / "").parent_path().parent_path(), reported_below);
  make_folder(path_, folder_mode);
}

void StateFolder::require() const {
  struct stat status{};
  if (::stat((path_ / "").c_str(), &status) == 0) return;
  if (errno != ENOENT && errno != ENOTDIR) throw file_error("open", path_);
  throw Error(Fault::no_input, fmt::format("there is no state folder at {}: check --state, or make a new one "
                                           "with 'junkd train' or 'junkd serve'",
                                           path_.native()));
}

bool StateFolder::has_model() const {
  require();
  struct stat status{};
  if (::stat(database().c_str(), &status) == 0) return status.st_size > 0;
  if (errno == ENOENT) return false;
  throw file_error("open", database());
}

std::optional<ino_t> StateFolder::database_inode() const {
  struct stat status{};
  const bool whole = ::stat((database().native() + "-wal").c_str(), &status) == 0 &&
                     ::stat(database().c_str(), &status) == 0;
  return whole ? std::optional(status.st_ino) : std::nullopt;
}

std::optional<Error> StateFolder::displacement(std::optional<ino_t> opened) const {
  if (!opened || opened == database_inode()) return std::nullopt;
  return Error(Fault::io,
               fmt::format("{} or its -wal file has been moved or deleted: put it back, run 'junkd "
                           "restore {}' for the same lessons, or restart junkd to use what is there now",
                           database().native(), rescued_database().native()));
}

void StateFolder::make_file(const std::filesystem::path& file) const {
  make();
  const File made(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR), file);
  if (made.descriptor() < 0 && errno != EEXIST) throw file_error("create", file);
}

void StateFolder::make_spool() const { make_folder(spool(), spool_mode); }

File StateFolder::lock(bool for_daemon, std::chrono::milliseconds patience) const {
  make_file(path_ / "lock");
  File file(path_ / "lock", O_RDWR | O_NOFOLLOW);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (;;) {
    if (for_daemon ? !try_lock(file, daemon_byte) : is_locked(file, daemon_byte)) {
      throw Error(
          Fault::try_again,
          fmt::format("another junkd daemon already runs on {}: {}", path_.native(),
                      for_daemon
                          ? "stop it, or give this one another --state"
                          : "it is starting or stopping, or has another control_socket than this command"));
    }
    if (try_lock(file, writer_byte)) return file;
    if (std::chrono::steady_clock::now() >= deadline) {
      throw Error(Fault::try_again,
                  fmt::format("another junkd command is still changing {}: try again when it is done",
                              path_.native()));
    }
    std::this_thread::sleep_for(10ms);
  }
}

void remove_if_abandoned(const std::filesystem::path& draft) {
  struct stat status{};
  if (::lstat(draft.c_str(), &status) != 0) return;
  // One from the future was written while the clock was wrong.
  const double age = std::abs(std::difftime(std::time(nullptr), status.st_mtime));
  if (std::chrono::duration<double>(age) > draft_lifetime) ::unlink(draft.c_str());
}

}  // namespace junkd
