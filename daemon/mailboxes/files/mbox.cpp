#include "daemon/mailboxes/files/mbox.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/text_file.hpp"

namespace junkd {
namespace {

constexpr std::string_view from = "From ";
constexpr std::string_view text_field = "text:";
constexpr std::size_t longest_line_read = 1000;

// "From SENDER", or "From SENDER" and a date with the time of day.
bool is_envelope_line(std::string_view line) {
  return line.starts_with(from) &&
         (holds_time_of_day(line) ||
          ascii::trim(line.substr(from.size())).find(' ') == std::string_view::npos);
}

// Git starts each patch with an envelope line of a fixed date, and people paste patches into mail.
bool is_sure_envelope_line(std::string_view line) {
  return line.starts_with(from) && holds_time_of_day(line) && !line.ends_with("Sep 17 00:00:00 2001");
}

bool is_header_line(std::string_view line) {
  const std::size_t colon = line.find(':');
  const bool named = colon != std::string_view::npos && colon > 0 &&
                     std::ranges::all_of(line.substr(0, colon), [](char c) { return c > ' ' && c < '\x7F'; });
  return (named && !line.substr(colon).starts_with("://")) || line.starts_with(">From ");
}

// One of the short fields that may be fetched beside the text, or the form feed between messages.
bool is_doveadm_line(std::string_view line) {
  constexpr auto fields = std::to_array<std::string_view>(
      {"user", "username", "mailbox", "mailbox-guid", "seq", "uid", "guid", "flags", "modseq",
       "size.physical", "size.virtual", "date.received", "date.sent", "date.saved"});
  return line == "\f" || std::ranges::find(fields, header_name(line)) != fields.end();
}

std::optional<std::size_t> content_length_in(std::string_view line) {
  constexpr std::string_view name = "content-length:";
  if (!ascii::starts_with_ignoring_case(line, name)) return std::nullopt;
  const std::string_view digits = ascii::trim(line.substr(name.size()));
  std::uint32_t length = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), length).ec != std::errc())
    return std::nullopt;
  return length;
}

}  // namespace

MboxScanner::Form MboxScanner::form_of(std::string_view start) {
  start = without_leading_blanks(start);
  if (start.starts_with(from)) return Form::mbox;
  while (!start.empty()) {
    const std::string_view line = ascii::trim(take_until(start, '\n'), "\r");
    if (line == text_field) return Form::fetched;
    if (!is_doveadm_line(line)) break;
  }
  return Form::message;
}

MboxScanner::MboxScanner(Form form) : form_(form), starts_(1) {}

void MboxScanner::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    pass_over_body(bytes);
    const std::size_t end = std::min(bytes.find('\n'), bytes.size());
    line_.append(bytes.substr(0, std::min(end, longest_line_read - line_.size())));
    offset_ += end;
    if (end == bytes.size()) return;
    ++offset_;
    if (line_.ends_with('\r')) line_.pop_back();
    form_ == Form::fetched ? end_fetched_line() : end_mbox_line();
    line_.clear();
    line_offset_ = offset_;
    bytes.remove_prefix(end + 1);
  }
}

// For speed. Of a body, only a "From " line and the lines on either side of it need to be read.
void MboxScanner::pass_over_body(std::string_view& bytes) {
  if (in_headers_ || candidate_ || !line_.empty() || bytes.starts_with('F')) return;
  const std::size_t last_end = bytes.rfind('\n', bytes.find("\nF"));
  if (last_end == std::string_view::npos) return;
  const std::size_t size = bytes.substr(0, last_end).rfind('\n') + 1;
  bytes.remove_prefix(size);
  line_offset_ = offset_ += size;
}

void MboxScanner::end_mbox_line() {
  if (!begun_) {
    begun_ = !without_leading_blanks(line_).empty();
    return;
  }
  if (const auto start = std::exchange(candidate_, {}); start && is_header_line(line_)) {
    starts_.push_back(*start);
    in_headers_ = true;
    content_length_.reset();
  }
  if (in_headers_ && line_.empty()) {
    in_headers_ = false;
    if (content_length_) starts_.back().declared_end = offset_ + *content_length_;
  }
  if (in_headers_ && !content_length_) content_length_ = content_length_in(line_);
  if (form_ == Form::mbox ? is_envelope_line(line_) : after_empty_line_ && is_sure_envelope_line(line_))
    candidate_ = {line_offset_, line_offset_};
  after_empty_line_ = line_.empty();
}

// After a message without a final line end, doveadm goes on in the same line.
void MboxScanner::end_fetched_line() {
  if (const auto start = std::exchange(candidate_, {});
      start &&
      (candidate_is_doubtful_ ? looks_like_mail(line_) : is_header_line(line_) || line_.starts_with(from))) {
    starts_.push_back(*start);
  }
  const std::size_t end_of_message = std::exchange(fields_offset_, {}).value_or(line_offset_);
  if (line_ == text_field && !std::exchange(begun_, true)) {
    starts_.front().offset = offset_;
  } else if (line_.ends_with(text_field)) {
    const std::size_t size = line_.size() - text_field.size();
    candidate_is_doubtful_ = size > 0;
    if (size == 0 || line_[size - 1] != ' ')
      candidate_ = {size == 0 ? end_of_message : line_offset_ + size, offset_};
  } else if (is_doveadm_line(line_)) {
    fields_offset_ = end_of_message;
  }
}

std::vector<MboxScanner::Span> MboxScanner::messages() const {
  constexpr std::size_t longest_gap = std::string_view("\r\n").size();  // between a body and the next message
  std::vector<Span> spans;
  for (auto start = starts_.begin(); start != starts_.end();) {
    auto next = start + 1;
    const auto end_before = [&](auto it) {
      return it == starts_.end() ? fields_offset_.value_or(offset_) : it->previous_end;
    };
    // Senders write Content-Length too, and delivery changes line ends, so it must fit exactly.
    if (const auto declared = start->declared_end) {
      const auto beyond = std::ranges::lower_bound(next, starts_.end(), *declared, {}, &Start::offset);
      if (*declared <= end_before(beyond) && end_before(beyond) <= *declared + longest_gap) next = beyond;
    }
    spans.push_back({start->offset, std::max(end_before(next), start->offset) - start->offset});
    start = next;
  }
  return spans;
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
