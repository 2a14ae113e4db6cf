#include "daemon/service/spool_quota.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <vector>

#include "daemon/service/user_map.hpp"
#include "storage/as_owner.hpp"

namespace junkd {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t account_quota = 128U << 20U;
constexpr std::size_t user_quota = 32U
                                   << 20U;  // so that one of a mail account's users leaves room for the rest
constexpr std::size_t least_charge = 16U << 10U;  // bounds the number of files
constexpr std::size_t largest_tally = 1U << 20U;

struct Entry {
  std::string stem;
  std::size_t charge = 0;
  std::size_t user_hash = 0;

  [[nodiscard]] std::string line() const { return fmt::format("{} {} {}\n", stem, charge, user_hash); }
};

// Locked. None if another account has taken its name, which must not cost anybody their feedback.
std::optional<File> open_tally(const fs::path& spool) {
  const fs::path path = spool / fmt::format("{}{}", acting_account(), tally_extension);
  File tally(::open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600),
             path);
  struct stat status{};
  if (::fstat(tally.descriptor(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_uid != acting_account() || status.st_nlink != 1 ||
      ::flock(tally.descriptor(), LOCK_EX) != 0) {
    return std::nullopt;
  }
  return tally;
}

std::vector<Entry> read_entries(const File& tally) {
  std::string text;
  tally.read(text, largest_tally);
  std::istringstream lines(text);
  std::vector<Entry> entries;
  for (Entry entry; lines >> entry.stem >> entry.charge >> entry.user_hash;) entries.push_back(entry);
  return entries;
}

void strike_off_what_has_gone(std::vector<Entry>& entries, const File& tally) {
  const auto is_there = [&](const Entry& entry, std::string_view extension) {
    return fs::exists(tally.path().parent_path() / (entry.stem + std::string(extension)));
  };
  // In this order, a draft that is renamed meanwhile is not missed.
  std::erase_if(entries, [&](const Entry& entry) {
    return !is_there(entry, draft_extension) && !is_there(entry, feedback_extension);
  });
  std::string text;
  for (const Entry& entry : entries) text += entry.line();
  if (::ftruncate(tally.descriptor(), 0) != 0) throw file_error("write to", tally.path());
  tally.write(text);
}

// Empty if there is room.
std::string limit_passed_by(const Entry& added, const std::vector<Entry>& entries, const fs::path& spool) {
  std::size_t of_account = added.charge;
  std::size_t of_user = added.charge;
  for (const Entry& entry : entries) {
    of_account += entry.charge;
    if (entry.user_hash == added.user_hash) of_user += entry.charge;
  }
  if (of_user > user_quota) return fmt::format("this user's quota of {} MiB is used up", user_quota >> 20U);
  if (of_account > account_quota)
    return fmt::format("this account's quota of {} MiB is used up", account_quota >> 20U);
  if (of_account > fs::space(spool).available) return "this account's quota is the space left on the disk";
  return {};
}

}  // namespace

File create_within_quota(const fs::path& draft, std::size_t size, std::string_view user) {
  const fs::path spool = draft.parent_path();
  const std::optional<File> tally = open_tally(spool);
  if (tally) {
    const Entry added{draft.stem(), std::max(size, least_charge), std::hash<std::string>{}(user_named(user))};
    std::vector<Entry> entries = read_entries(*tally);
    if (!limit_passed_by(added, entries, spool).empty()) strike_off_what_has_gone(entries, *tally);
    if (const std::string limit = limit_passed_by(added, entries, spool); !limit.empty()) {
      throw Error(Fault::try_again, fmt::format("{} is full: {}; give the feedback again once the daemon has "
                                                "learnt what waits there",
                                                spool.native(), limit));
    }
    tally->write(added.line());
  }
  return {draft, O_WRONLY | O_CREAT | O_EXCL};
}

}  // namespace junkd
