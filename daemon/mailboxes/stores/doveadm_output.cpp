#include "daemon/mailboxes/stores/doveadm_output.hpp"

#include <limits>
#include <utility>

#include "core/mail/text_search.hpp"

namespace junkd::doveadm {
namespace {

constexpr std::size_t longest_line = 4096;

// Dovecot keeps times in 32 bits, so any other is a file's wrong date.
Time time_of(std::string_view text) {
  const std::uint64_t seconds = whole_number(text).value_or(0);
  return Time(std::chrono::seconds(seconds > std::numeric_limits<std::uint32_t>::max() ? 0 : seconds));
}

bool read_field(std::string_view line, std::string_view title, std::uint64_t& value) {
  const auto number = line.starts_with(title) ? whole_number(line.substr(title.size())) : std::nullopt;
  value = number.value_or(0);
  return number.has_value();
}

}  // namespace

std::vector<MailStore::Entry> parse_entries(std::string_view table) {
  std::vector<MailStore::Entry> entries;
  take_until(table, '\n');  // the titles
  while (!table.empty()) {
    std::string_view row = take_until(table, '\n');
    take_until(row, '\t');  // the user
    MailStore::Entry& entry = entries.emplace_back();
    entry.key = take_until(row, '\t');
    if (!whole_number(entry.key)) throw Error(Fault::protocol, "doveadm listed a message without a UID");
    entry.arrived = time_of(take_until(row, '\t'));
    while (!row.empty()) entry.flags.emplace_back(take_until(row, ' '));
  }
  return entries;
}

MessageReader::MessageReader(std::string_view user, std::string_view guid, UidReceiver receive)
    : user_(user), guid_line_(std::string("mailbox-guid: ").append(guid)), receive_(std::move(receive)) {}

bool MessageReader::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    started_ = true;
    if (expected_ == Line::guid && unread_ > 0) {
      const std::string_view piece = bytes.substr(0, unread_);
      message_.append(piece);
      unread_ -= piece.size();
      bytes.remove_prefix(piece.size());
      continue;
    }
    const bool is_whole = bytes.find('\n') != std::string_view::npos;
    line_ += take_until(bytes, '\n');
    if (line_.size() > longest_line || (is_whole && !take_line(std::exchange(line_, {})))) return false;
  }
  return true;
}

bool MessageReader::take_line(std::string_view line) {
  const auto then = [&](Line next, bool fits) {
    if (fits) expected_ = next;
    return fits;
  };
  switch (expected_) {
    case Line::user:
      return then(Line::uid, line == user_);
    case Line::uid:
      return then(Line::size, read_field(line, "uid: ", uid_));
    case Line::size:
      return then(Line::text, read_field(line, "size.physical: ", unread_));
    case Line::text:
      return then(Line::guid, line == "text:");
    case Line::guid:
      if (line == guid_line_) receive_(uid_, std::exchange(message_, {}).take());
      return then(Line::page_end, line == guid_line_);
    case Line::page_end:
      return then(Line::user, line == "\f");
  }
  return false;
}

}  // namespace junkd::doveadm
