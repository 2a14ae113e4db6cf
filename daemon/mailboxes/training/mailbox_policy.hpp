#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/learning/lesson.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/stores/mail_store.hpp"

// What a message in a user's mailbox says, whatever the store. Where junkd itself put a message, only what a
// person has done with it counts: otherwise each mistake would teach the next.
namespace junkd {

// By its special use or that of a folder above it, and otherwise by its name. None for a folder that is not
// Junk, but may well hold spam, such as "Quarantine" or "Spam 2024".
std::optional<FolderRole> role_in_mailbox(const MailStore::Folder& folder,
                                          std::span<const MailStore::Folder> all,
                                          std::span<const std::string> site_kept);

// What the folder and flags show. The values are stored.
enum class Sign : std::uint8_t {
  not_examined,
  learnt,
  outgoing,
  deleted,
  unread,
  disputed,
  in_doubtful_folder,
  // From here on, the message itself must be read.
  answered,
  filed,
  read_in_inbox,
  read_elsewhere,
  new_in_junk,
  in_junk,
  read_in_junk,
  deleted_unread,
};

Sign sign_of(std::optional<FolderRole> role, const MailStore::Entry& entry);

// What reading the message could show it to be. None if there is no need to read it.
std::optional<Label> label_suggested_by(Sign sign);

// What the headers of a message show, above all the verdict that it was delivered with.
struct Tag {
  std::optional<Verdict> verdict;  // junkd's; none unless it was ready
  double posterior = 0;
  std::optional<bool> flagged;  // by the header that other filters write too
  bool is_newsletter = false;   // or shop mail: the good mail that looks most like spam

  // Either header will do, as a mail server that writes the tags itself may write only the flag.
  [[nodiscard]] bool says_spam() const { return verdict == Verdict::spam || flagged == true; }
};

Tag tag_of(std::string_view message, std::string_view verdict_header, std::string_view flag_header);

// What is known of how one user treats their mail. Times are those at which messages arrived.
struct Habits {
  Time first_look;
  Time sorts_until;  // a POP3 client or "mark all as read" flags mail as seen, but sorts nothing
  Time reads_junk_until;
  Time junk_filed_since = Time::max();  // from then on, tagged mail in the Inbox was put there by the user

  void observe(std::optional<FolderRole> role, std::span<const MailStore::Entry> entries, Time now);
  void observe(Sign sign, const Tag& tag, Time arrived);
};

struct Finding {
  std::string_view reason;  // one of a few, so that they can be counted
  std::optional<Label> label;
  Ground ground = Ground::inaction;
  bool needs_time = false;  // it leans on junkd's verdict, which the user must have had time to correct
};

Finding finding_for(Sign sign, const Tag& tag = {}, Time arrived = {}, const Habits& habits = {});

}  // namespace junkd
