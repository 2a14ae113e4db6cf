#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/mailboxes/training/mailbox_memory.hpp"
#include "daemon/settings/settings.hpp"

// The first half of training from mailboxes: finding, without reading any message, which ones to read.
namespace junkd {

inline constexpr std::string_view too_recent = "too recent";

// When a message has had time to be sorted. It is a full hour, so that an hour's mail is learnt together.
Time settles_at(Time arrived);

using ReasonCounts = std::map<std::string_view, std::size_t>;

struct Candidate {
  std::string key;
  std::string path;
  Time arrived;
  Sign sign = Sign::not_examined;
  std::size_t position = 0;  // in its folder's memory, which has it as handled
};

// A folder that has changed.
struct SurveyedFolder {
  MailStore::Folder folder;
  std::optional<FolderRole> role;
  MailboxMemory::Folder* memory = nullptr;
  PerLabel<std::vector<Candidate>> candidates;  // by the label that they suggest, newest first
  ReasonCounts passed_over;
  PerLabel<std::size_t> at_first_turn;  // how many candidates there were
};

struct SurveyedMailbox {
  MailStore* store = nullptr;
  std::string user;
  std::int64_t place = 0;
  MailboxMemory memory;
  std::vector<SurveyedFolder> folders;  // Junk first, which tells most of the habits
  bool has_junk = false;
  std::vector<std::string> problems;  // with single folders, whose memory stays as it was

  // Brings the memory up to date. Mail that has not settled by `now` is left for later if `only_settled`.
  // Throws Error.
  void survey(const Settings& settings, Time now, bool only_settled);

  [[nodiscard]] std::size_t candidates(Label label) const;
};

// Cuts the candidates down to `room` in all, and keeps the newest. The room is shared evenly by the classes,
// then the users, then their folders, and what one does not need goes to the others.
void share_out(std::list<SurveyedMailbox>& mailboxes, std::size_t room);

}  // namespace junkd
