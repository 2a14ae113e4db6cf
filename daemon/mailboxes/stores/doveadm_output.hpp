#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/mailboxes/stores/mail_store.hpp"
#include "daemon/mailboxes/stores/uid_fetch.hpp"

// What `doveadm fetch -F` prints for one folder of one user.
namespace junkd::doveadm {

constexpr const char* entry_fields = "uid date.received.unixtime flags";

// Reads those fields in the format `tab`. Throws Error.
std::vector<MailStore::Entry> parse_entries(std::string_view table);

// Reads messages in the format `pager`, as `json` replaces every byte that is not UTF-8. `pager` escapes
// nothing, so a message is never searched for its end: it has the size that is stated before it, and counts
// only if the folder's GUID, which no sender knows, follows right there.
class MessageReader {
 public:
  static constexpr const char* fields = "uid size.physical text mailbox-guid";

  MessageReader(std::string_view user, std::string_view guid, UidReceiver receive);

  // The bytes may be split anywhere. False once they stray from the form, which is how a field that Dovecot
  // could not read shows.
  bool feed(std::string_view bytes);

  [[nodiscard]] bool is_between_messages() const { return expected_ == Line::page_end || !started_; }

 private:
  enum class Line : std::uint8_t { user, uid, size, text, guid, page_end };

  bool take_line(std::string_view line);

  std::string user_;
  std::string guid_line_;
  UidReceiver receive_;
  bool started_ = false;
  Line expected_ = Line::user;
  std::string line_;
  std::uint64_t uid_ = 0;
  std::uint64_t unread_ = 0;  // of the message
  FetchBuffer message_;
};

}  // namespace junkd::doveadm
