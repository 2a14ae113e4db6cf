#include "daemon/mailboxes/files/delivery.hpp"

#include <algorithm>
#include <charconv>

#include "core/mail/header_block.hpp"
#include "core/mail/mail_date.hpp"
#include "core/mail/text_search.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"
#include "daemon/mailboxes/files/maildir.hpp"

namespace junkd {
namespace {

// Clocks that were never set say 1970 or 1980, and spammers date mail ahead to stay at the top of the list.
std::optional<Time> plausible_date(std::string_view text, Time now) {
  constexpr std::chrono::sys_days earliest(std::chrono::year(1990) / 1 / 1);
  const std::optional<Time> date = parse_mail_date(text);
  return date && *date >= earliest && *date <= now + std::chrono::days(1) ? date : std::nullopt;
}

std::optional<Verdict> verdict_in(std::string_view value) {
  const auto* name = std::ranges::find(verdict_names, ascii::trim(take_until(value, ';')));
  if (name == verdict_names.end()) return std::nullopt;
  return static_cast<Verdict>(name - verdict_names.begin());
}

std::optional<double> posterior_in(std::string_view value) {
  take_until(value, ';');
  value = ascii::trim(value);
  double posterior = 0;
  if (!value.starts_with("p=") ||
      std::from_chars(value.data() + 2, value.data() + value.size(), posterior).ec != std::errc())
    return std::nullopt;
  return posterior >= 0 && posterior <= 1 ? std::optional(posterior) : std::nullopt;
}

std::optional<unsigned> hexadecimal(std::string_view text) {
  unsigned bits = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), bits, 16).ec != std::errc())
    return std::nullopt;
  return bits;
}

bool has_any(std::string_view flags, std::string_view wanted) {
  return flags.find_first_of(wanted) != std::string_view::npos;
}

std::optional<Attention> attention_in(const Header& header) {
  using enum Attention;
  const std::string_view flags = ascii::trim(header.value);
  if (ascii::equal_ignoring_case(header.name, "status")) {
    if (flags.find_first_not_of("ROU") != std::string_view::npos) return std::nullopt;  // as in a bounce
    if (has_any(flags, "R")) return dealt_with;
    return flags.empty() ? untouched : unread;
  }
  if (ascii::equal_ignoring_case(header.name, "x-status") && has_any(flags, "AF")) return dealt_with;
  if (ascii::equal_ignoring_case(header.name, "x-mozilla-status")) {
    constexpr unsigned read_answered_flagged_or_forwarded = 0x1007;
    if (const auto bits = hexadecimal(flags))
      return (*bits & read_answered_flagged_or_forwarded) != 0 ? dealt_with : unread;
  }
  return std::nullopt;
}

bool says_deleted(const Header& header) {
  const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header.name, name); };
  const auto has_bit = [](std::string_view flags, unsigned bit) {
    return (hexadecimal(flags).value_or(0) & bit) != 0;
  };
  const std::string_view flags = ascii::trim(header.value);
  if (is("x-status") || is("status"))
    return has_any(flags, "D") && flags.find_first_not_of("ADFTROUNC$ ") == std::string_view::npos;
  if (is("x-mozilla-status")) return has_bit(flags, 0x8);                       // expunged
  if (is("x-mozilla-status2")) return has_bit(flags, 0x200000);                 // deleted on the IMAP server
  return is("x-evolution") && has_bit(flags.substr(flags.find('-') + 1), 0x2);  // after the UID
}

// Takeout names the labels in the language of the account.
void read_gmail_labels(std::string_view value, Delivery& delivery) {
  const std::string decoded = decode_header(value);
  for (std::string_view labels = decoded; !labels.empty();) {
    const std::string_view label = ascii::trim(take_until(labels, ','), " \t\"\\");
    if (label.find_first_of("/.") != std::string_view::npos) continue;  // the user's own
    const FolderRole role = role_of(label);
    delivery.gmail_spam = delivery.gmail_spam || role == FolderRole::junk;
    delivery.deleted = delivery.deleted || role == FolderRole::trash;
  }
}

bool has_maildir_flag(const std::filesystem::path& file, std::string_view wanted) {
  return has_any(maildir::flag_letters(file.filename().native()), wanted);
}

}  // namespace

Delivery read_delivery(std::string_view headers, std::string_view verdict_header, Time now) {
  Delivery delivery;
  std::optional<std::string_view> received;
  std::optional<std::string_view> date;
  HeaderCursor cursor(headers);
  while (const auto header = cursor.next()) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (!received && is("received")) received = header->value;
    if (!date && is("date")) date = header->value;
    if (!delivery.verdict && is(verdict_header)) {
      delivery.verdict = verdict_in(header->value);
      if (delivery.verdict) delivery.posterior = posterior_in(header->value);
    }
    if (is("x-gmail-labels")) read_gmail_labels(header->value, delivery);
    delivery.deleted = delivery.deleted || says_deleted(*header);
    delivery.folder_data = delivery.folder_data || is("x-imap");
    delivery.in_mbox = std::max(delivery.in_mbox, attention_in(*header));
  }
  if (const std::size_t end = received.value_or("").rfind(';'); received && end != std::string_view::npos)
    delivery.date = plausible_date(received->substr(end + 1), now);
  if (!delivery.date && date) delivery.date = plausible_date(*date, now);
  return delivery;
}

std::optional<Attention> attention_in_maildir(const std::filesystem::path& file) {
  const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
  const std::string folder = whole.parent_path().filename();
  if (folder != "new" && folder != "cur") return std::nullopt;
  if (has_maildir_flag(whole, "SRPF")) return Attention::dealt_with;
  return folder == "new" ? Attention::untouched : Attention::unread;
}

bool is_deleted_in_maildir(const std::filesystem::path& file) { return has_maildir_flag(file, "T"); }

}  // namespace junkd
