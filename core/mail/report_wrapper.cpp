#include "core/mail/report_wrapper.hpp"

#include <arpa/inet.h>

#include <array>
#include <optional>
#include <utility>

#include "core/mail/decoding.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t largest_wrapper = 64 * limits::kib * limits::kib;
constexpr auto npos = std::string_view::npos;

// Nothing if `word` is no IP address.
std::optional<bool> is_private_address(std::string_view word) {
  for (const std::string_view prefix : {"ipv6:", "::ffff:"}) {
    if (word.starts_with(prefix)) word.remove_prefix(prefix.size());
  }
  std::array<unsigned char, 16> bytes{};
  if (::inet_pton(AF_INET, std::string(word.substr(0, word.find(':'))).c_str(), bytes.data()) == 1) {
    return bytes[0] == 127 || bytes[0] == 10 || (bytes[0] == 172 && (bytes[1] & 0xF0U) == 16) ||
           (bytes[0] == 192 && bytes[1] == 168);
  }
  if (::inet_pton(AF_INET6, std::string(word).c_str(), bytes.data()) != 1) return std::nullopt;
  return bytes == decltype(bytes){0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1} ||
         (bytes[0] & 0xFEU) == 0xFC;
}

// In lower case, with single spaces and one at the end.
std::string words_of(std::string_view value) {
  std::string words;
  while (!value.empty()) {
    words += ascii::lower(take_next(value, [](char c) { return !is_blank(c); }));
    words += ' ';
  }
  return words;
}

// A client can add words to its hop, by its HELO name and its envelope, but can remove none. So every test
// here is one that further words cannot make true of a hop by SMTP from a public address.
bool is_inside_site(std::string_view hop) {
  if (!hop.starts_with("from ")) return true;  // handed over by a program on that host
  bool by_smtp = false;
  bool by_delivery = false;
  for (auto at = hop.find(" with "); at != npos; at = hop.find(" with ", at + 1)) {
    auto rest = hop.substr(at + 6);
    const auto protocol = take_until(rest, ' ');
    by_smtp = by_smtp || protocol.find("smtp") != npos || protocol == "microsoft";
    by_delivery = by_delivery || protocol.starts_with("lmtp") || protocol.starts_with("local") ||
                  protocol.starts_with("pop3") || protocol.starts_with("imap") ||
                  protocol.ends_with("scanned");
  }
  if (by_delivery && !by_smtp) return true;

  bool has_address = false;
  for (auto client = hop.substr(0, hop.rfind(" by ")); !client.empty();) {
    const auto is_private = is_private_address(
        take_next(client, [](char c) { return is_alphanumeric(c) || c == '.' || c == ':'; }));
    if (is_private == false) return false;
    has_address = has_address || is_private.has_value();
  }
  return has_address;
}

bool is_wrapped_by_site(std::string_view message) {
  const auto headers = message.substr(0, limits::message_headers_size);
  if (headers.find("SpamAssassin") == npos) return false;
  HeaderCursor cursor(headers);
  while (const auto header = cursor.next()) {
    if (!ascii::equal_ignoring_case(header->name, "received")) continue;
    const std::string hop = words_of(header->value);
    std::string_view rest = hop;
    if (take_until(rest, ' ') == "from" && take_until(rest, ' ') == "localhost" &&
        take_until(rest, ' ') == "by" && !take_until(rest, ' ').empty() &&
        rest.starts_with("with spamassassin") && rest.find(" by ") == npos) {
      return true;
    }
    if (!is_inside_site(hop)) return false;
  }
  return false;
}

bool declares_original(const Header& header) {
  if (!ascii::equal_ignoring_case(header.name, "content-type")) return false;
  std::string value = ascii::lower(header.value);
  std::erase_if(value, [](char c) { return is_blank(c) || c == '"'; });
  return value.find(";x-spam-type=original") != npos;
}

// PartSplitter would keep only the ends of an original that is attached as text.
std::optional<std::string> enclosed_original(std::string_view wrapper) {
  const std::string boundary = read_content_info(wrapper).boundary;
  if (boundary.empty()) return std::nullopt;
  const std::string delimiter = "\n--" + boundary;
  const auto next_delimiter = [&](std::size_t at) {
    for (at = wrapper.find(delimiter, at); at != npos; at = wrapper.find(delimiter, at + 1)) {
      const auto rest = wrapper.substr(at + delimiter.size());
      if (rest.empty() || is_blank(rest.front()) || rest.starts_with("--")) break;
    }
    return at;
  };
  for (auto at = next_delimiter(0); at != npos;) {
    const auto end = next_delimiter(at + 1);
    auto part = wrapper.substr(at + 1, end - at - 1);
    at = end;
    take_until(part, '\n');
    HeaderCursor cursor(part);
    bool is_original = false;
    while (const auto header = cursor.next()) is_original = is_original || declares_original(*header);
    if (!is_original) continue;
    auto body = cursor.rest();
    take_until(body, '\n');
    std::string storage;
    return std::string(undo_transfer_encoding(body, read_content_info(part).encoding, storage));
  }
  return std::nullopt;
}

}  // namespace

bool LessonBuffer::holds_wrapper() const {
  return wrappers_ == Wrappers::all ? looks_wrapped(held_) : is_wrapped_by_site(held_);
}

void LessonBuffer::append(std::string_view bytes) {
  if (kind_ == Kind::plain) return message_.append(bytes);
  if (held_.size() < largest_wrapper) held_ += bytes;
  if (kind_ == Kind::wrapped || held_.size() < limits::message_headers_size) return;
  kind_ = holds_wrapper() ? Kind::wrapped : Kind::plain;
  if (kind_ == Kind::plain) message_.append(std::exchange(held_, {}));
}

std::string LessonBuffer::take() && {
  // Mail that passed SpamAssassin twice is wrapped twice, and each wrapper needs evidence of its own.
  for (std::size_t depth = 0; depth < limits::message_depth && holds_wrapper(); ++depth) {
    auto original = enclosed_original(held_);
    if (!original) break;
    held_ = std::move(*original);
    wrappers_ = Wrappers::proven;
  }
  message_.append(held_);
  return std::move(message_).take();
}

std::string as_lesson(std::string_view message) {
  LessonBuffer buffer;
  buffer.append(message);
  return std::move(buffer).take();
}

bool looks_wrapped(std::string_view message) {
  return enclosed_original(message.substr(0, limits::message_headers_size)).has_value();
}

}  // namespace junkd
