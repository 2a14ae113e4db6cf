#pragma once

#include <functional>
#include <string_view>

#include "core/time.hpp"
#include "daemon/mailboxes/files/mail_source.hpp"

namespace junkd {

constexpr std::string_view unread_where_delivered = "unread where junkd put it, so not known to be good";

// Skips what is marked as deleted, which may have been junk or may have been moved out of Junk, and good mail
// that Gmail has labelled as spam. `is_believed` exempts a message.
FoundMail without_discarded(FoundMail found, const std::function<bool(const StoredMessage&)>& is_believed);

// Makes lessons of mail that is labelled by the folder it lies in, without what is discarded.
//
// A message among the good mail that carries junkd's verdict and that nobody has looked at is skipped: its
// place is only junkd's own opinion, and learning it would turn each missed spam into more of them.
//
// The rest is put in order of date. Undated mail is spread evenly through it, with the classes mixed.
FoundMail lessons_from_folders(FoundMail found, std::string_view verdict_header, Time now);

}  // namespace junkd
