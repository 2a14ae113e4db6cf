#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/per_label.hpp"
#include "daemon/mailboxes/training/mailbox_policy.hpp"

namespace junkd {

// What earlier runs have made of one mailbox, so that the next reads only what is new or has moved. It holds
// hashes and no text. Losing it costs only time, and brings back the lessons that were undone.
struct MailboxMemory {
  struct Message {
    std::uint32_t key = 0;
    Sign sign = Sign::not_examined;
  };

  struct Folder {
    std::uint64_t stamp = 0;
    Time due = Time::max();         // when it must be listed again although it is unchanged
    std::vector<Message> messages;  // by key

    [[nodiscard]] Sign sign_of(std::uint32_t key) const;
  };

  Time saved_at;
  Habits habits;
  PerLabel<std::uint64_t> taken;            // in all runs
  std::uint64_t newsletters = 0;            // among the good mail of that
  std::map<std::uint64_t, Folder> folders;  // by their handle, validity and role together

  // Empty notes, or those of another release, give the memory of a mailbox that is first seen `now`.
  static MailboxMemory from_notes(std::string_view notes, Time now);
  [[nodiscard]] std::string as_notes() const;
};

std::uint64_t hash_of(std::string_view text);

}  // namespace junkd
