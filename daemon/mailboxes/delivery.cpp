#include "daemon/mailboxes/delivery.hpp"

#include <algorithm>
#include <charconv>

#include "core/mail/header_block.hpp"
#include "core/mail/mail_date.hpp"
#include "core/mail/text_search.hpp"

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
    unsigned bits = 0;
    if (std::from_chars(flags.data(), flags.data() + flags.size(), bits, 16).ec == std::errc())
      return (bits & read_answered_flagged_or_forwarded) != 0 ? dealt_with : unread;
  }
  return std::nullopt;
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
    if (!delivery.verdict && is(verdict_header)) delivery.verdict = verdict_in(header->value);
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
  const std::string name = whole.filename();
  // Where a file system forbids ':', programs write ';' or '!'.
  const std::size_t mark = name.find_last_of(":;!");
  const std::string_view info = mark == std::string::npos ? "" : std::string_view(name).substr(mark + 1);
  if (info.starts_with("2,") && has_any(info, "SRPF")) return Attention::dealt_with;
  return folder == "new" ? Attention::untouched : Attention::unread;
}

}  // namespace junkd
