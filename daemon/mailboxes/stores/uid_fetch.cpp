#include "daemon/mailboxes/stores/uid_fetch.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <utility>

namespace junkd {
namespace {

constexpr std::size_t longest_set = 7000;  // RFC 7162, 4: a command should stay under 8,192 bytes
// Beyond this it is the folder that cannot be read, as when its key is missing.
constexpr std::size_t most_unreadable_in_a_row = 10;

using Positions = std::map<std::uint64_t, std::size_t>;  // by UID

// The set of the first UIDs, and the last one in it.
std::pair<std::string, std::uint64_t> first_set(const Positions& wanted) {
  std::string set;
  std::uint64_t last = 0;
  for (auto next = wanted.begin(); next != wanted.end() && set.size() < longest_set;) {
    const std::uint64_t first = last = next->first;
    for (++next; next != wanted.end() && next->first == last + 1; ++next) ++last;
    set += first == last ? fmt::format(",{}", first) : fmt::format(",{}:{}", first, last);
  }
  return {set.substr(1), last};
}

}  // namespace

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string folder_stamp(const std::function<std::uint64_t(std::string_view)>& status) {
  if (status("messages") == 0) return std::string(stamp_of_empty_folder);
  if (status("highestmodseq") <= 1) return {};  // the server does not count changes
  return fmt::format("{} {} {} {} {}", status("highestmodseq"), status("uidnext"), status("messages"),
                     status("unseen"), status("recent"));
}

void fetch_by_uid(std::span<const std::string> keys, const MailStore::Receiver& receive,
                  const UidRequest& request) {
  Positions wanted;
  for (std::size_t i = 0; i < keys.size(); ++i) wanted.emplace(whole_number(keys[i]).value(), i);

  std::optional<std::uint64_t> broke_off_at;
  std::string cause;
  std::size_t failures = 0;
  std::size_t in_a_row = 0;
  const UidReceiver take = [&](std::uint64_t uid, FetchedMessage message) {
    const auto found = wanted.extract(uid);
    if (!found) return false;
    in_a_row = 0;
    receive(found.mapped(), std::move(message));
    return true;
  };
  while (!wanted.empty() && in_a_row < most_unreadable_in_a_row) {
    const auto [set, last] = first_set(wanted);
    try {
      request(set, take);
      wanted.erase(wanted.begin(), wanted.upper_bound(last));
    } catch (const BrokenOff& error) {
      if (wanted.empty()) break;
      const std::uint64_t next = wanted.begin()->first;
      if (std::exchange(broke_off_at, next) != next) continue;
      wanted.erase(next);
      ++in_a_row;
      if (++failures == 1) cause = fmt::format("the first has UID {}: {}", next, error.what());
    }
  }
  if (failures > 0) {
    throw Error(Fault::io, fmt::format("{} of {} messages cannot be read; {}", failures + wanted.size(),
                                       keys.size(), cause));
  }
}

}  // namespace junkd
