#include "daemon/mailboxes/mbox.hpp"

#include <algorithm>

#include "core/ascii.hpp"
#include "core/text_file.hpp"

namespace junkd {
namespace {

constexpr std::string_view from = "From ";
constexpr std::size_t longest_line_read = 1000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// "From SENDER", or "From SENDER" and a date with the time of day.
bool is_envelope_line(std::string_view line) {
  if (!line.starts_with(from)) return false;
  const std::string_view rest = ascii::trim(line.substr(from.size()));
  for (std::size_t i = 1; i + 2 < rest.size(); ++i) {
    if (rest[i] == ':' && is_digit(rest[i - 1]) && is_digit(rest[i + 1]) && is_digit(rest[i + 2]))
      return true;
  }
  return rest.find(' ') == std::string_view::npos;
}

bool is_header_line(std::string_view line) {
  const std::size_t colon = line.find(':');
  const bool named = colon != std::string_view::npos && colon > 0 &&
                     std::ranges::all_of(line.substr(0, colon), [](char c) { return c > ' ' && c < '\x7F'; });
  return (named && !line.substr(colon).starts_with("://")) || line.starts_with(">From ");
}

}  // namespace

bool MboxScanner::starts_mbox(std::string_view start) {
  return without_leading_blanks(start).starts_with(from);
}

void MboxScanner::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    line_.append(bytes.substr(0, std::min(end, longest_line_read - line_.size())));
    offset_ += end;
    if (end == bytes.size()) return;
    ++offset_;
    end_line();
    bytes.remove_prefix(end + 1);
  }
}

void MboxScanner::end_line() {
  if (envelope_line_ && is_header_line(line_)) starts_.push_back(*envelope_line_);
  envelope_line_.reset();
  if (in_first_message_ && is_envelope_line(line_)) envelope_line_ = line_offset_;
  in_first_message_ = in_first_message_ || starts_mbox(line_);
  line_.clear();
  line_offset_ = offset_;
}

std::string unescape_from_lines(std::string message) {
  std::string plain;
  std::size_t copied = 0;
  for (std::size_t at = message.find(">From "); at != std::string::npos;
       at = message.find(">From ", at + 1)) {
    const std::size_t before = message.find_last_not_of('>', at);
    if (before == std::string::npos || message[before] != '\n') continue;
    plain.append(message, copied, at - copied);
    copied = at + 1;
  }
  if (copied == 0) return message;
  return plain.append(message, copied);
}

}  // namespace junkd
