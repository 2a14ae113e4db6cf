#include "core/mail/header_block.hpp"

#include <algorithm>
#include <array>

#include "core/mail/decoding.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

std::string_view after_first_line(std::string_view text) {
  const auto end = text.find('\n');
  return text.substr(end == std::string_view::npos ? text.size() : end + 1);
}

}  // namespace

std::string_view header_name(std::string_view line) {
  std::size_t end = 0;
  while (end < line.size() && line[end] > ' ' && line[end] < '\x7F' && line[end] != ':') ++end;
  std::size_t colon = end;
  while (colon < line.size() && (line[colon] == ' ' || line[colon] == '\t')) ++colon;
  return line.substr(0, colon < line.size() && line[colon] == ':' ? end : 0);
}

HeaderCursor::HeaderCursor(std::string_view message) : rest_(message) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  while ((rest_.starts_with("From ") || rest_.starts_with(">From ")) && header_name(rest_).empty()) {
    rest_ = after_first_line(rest_);
  }
}

std::optional<Header> HeaderCursor::next() {
  const auto name = header_name(rest_);
  if (name.empty()) return std::nullopt;

  auto after = after_first_line(rest_);
  while (after.starts_with(' ') || after.starts_with('\t')) after = after_first_line(after);
  const auto whole = rest_.substr(0, rest_.size() - after.size());
  rest_ = after;

  auto value = whole.substr(whole.find(':', name.size()) + 1);
  if (value.ends_with('\n')) value.remove_suffix(1);
  if (value.ends_with('\r')) value.remove_suffix(1);
  return Header{name, value, whole};
}

std::string unfolded(std::string_view value) {
  std::string line;
  line.reserve(value.size());
  for (value = ascii::trim(value); !value.empty();) {
    const auto piece = take_until(value, '\n');
    line += piece.substr(0, piece.size() - (piece.ends_with('\r') ? 1 : 0));
  }
  std::ranges::replace_if(line, [](char c) { return c == '\r' || c == '\0'; }, ' ');
  return line;
}

std::string decode_header(std::string_view value) { return decode_header(value, {}); }

bool looks_like_mail(std::string_view bytes) {
  constexpr auto usual = std::to_array<std::string_view>({"from", "to", "cc", "subject", "date", "message-id",
                                                          "received", "return-path", "delivered-to", "sender",
                                                          "reply-to", "mime-version", "content-type"});
  HeaderCursor cursor(bytes);
  bool has_headers = false;
  while (const auto header = cursor.next()) {
    if (is_one_of(header->name, usual)) return true;
    has_headers = true;
  }
  // MH and some scripts put notes of their own above the mbox line.
  constexpr std::size_t search_size = 4096;
  for (auto rest = cursor.rest().substr(0, search_size); has_headers && !rest.empty();) {
    if (is_one_of(header_name(take_until(rest, '\n')), usual)) return true;
  }
  return false;
}

}  // namespace junkd
