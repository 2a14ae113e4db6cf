#include "daemon/mailboxes/files/foreign_formats.hpp"

#include <algorithm>
#include <array>

#include "core/mail/header_block.hpp"

namespace junkd {
namespace {

struct Format {
  std::string_view signature;
  std::string_view advice;
  std::size_t offset = 0;
};

constexpr std::string_view archive = "an archive, or packed in an unusual way: unpack it first";
constexpr std::string_view utf_16 = "saved as UTF-16: save it again as it was, or as UTF-8";
constexpr std::string_view other_fetch = "doveadm's output in another form: fetch only 'text', without -f";

constexpr auto formats = std::to_array<Format>({
    {"Dovecot-LZ4", "compressed by Dovecot with lz4: use 'junkd train --mailboxes dovecot'"},
    {"CRYPTED\x03\x07", "encrypted by Dovecot's mail_crypt: use 'junkd train --mailboxes dovecot'"},
    {"2 M1e C", dbox_format},
    {"!BDN",
     "an Outlook PST or OST file: convert it with readpst, or use 'junkd train --mailboxes "
     "imaps://USER@HOST'"},
    {"\xD0\xCF\x11\xE0", "an Outlook .msg or another Office file: convert a .msg with msgconvert"},
    {"\xCF\xAD\x12\xFE", "an Outlook Express .dbx file: convert it with undbx"},
    {"\x01\x01\x01\x01\n", "an MMDF mailbox: save it as an mbox, as mutt can"},
    {"BABYL OPTIONS:", "a Babyl file: convert it with Emacs's unrmail"},
    {"*mbx*", "in UW IMAP's mbx format: use 'junkd train --mailboxes imaps://USER@HOST'"},
    {"PK\x03\x04", archive},
    {"7z\xBC\xAF", archive},
    {"Rar!\x1A", archive},
    {"\x04\x22\x4D\x18", archive},
    {"ustar", archive, 257},
    {"\xFF\xFE", utf_16},
    {"\xFE\xFF", utf_16},
    {"hdr:\n", other_fetch},
    {"body:\n", other_fetch},
    {"text=", other_fetch},
    {"text\n", other_fetch},
    {"[{\"text\":", other_fetch},
});

}  // namespace

std::optional<std::string_view> foreign_format(std::string_view start) {
  // What lies at an offset could be a word in a message.
  const auto* format = std::ranges::find_if(formats, [&](const Format& it) {
    return start.substr(std::min(it.offset, start.size())).starts_with(it.signature) &&
           (it.offset == 0 || !looks_like_mail(start));
  });
  return format == formats.end() ? std::nullopt : std::optional(format->advice);
}

}  // namespace junkd
