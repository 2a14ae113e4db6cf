#include "core/identity/identity.hpp"

#include <xxhash.h>

#include <bit>
#include <string>

#include "core/identity/delivery_marks.hpp"
#include "core/identity/former_subject.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/part_splitter.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

// The digest of a longer text's middle would not survive decoding.
constexpr std::size_t max_decoded_size = 192 * limits::kib;

// Filters put their tags inside RFC 2047 words as well as before them, so the words are unpacked. Their
// charsets are passed over: which ones can be converted changes with junkd and with the C library.
std::string subject_bytes(std::string_view value) {
  std::string bytes;
  std::string storage;
  for (auto at = value.find("=?"); at != std::string_view::npos; at = value.find("=?")) {
    auto rest = value.substr(at + 2);
    take_until(rest, '?');
    const bool is_base64 = ascii::starts_with_ignoring_case(rest, "b?");
    if (!is_base64 && !ascii::starts_with_ignoring_case(rest, "q?")) {
      bytes += value.substr(0, at + 2);
      value.remove_prefix(at + 2);
      continue;
    }
    const auto end = rest.find("?=", 2);
    if (end == std::string_view::npos) break;
    std::string word(rest.substr(2, end - 2));
    std::ranges::replace(word, '_', ' ');
    if (is_base64) word += "==";  // versions of GMime differ on a word that lacks its padding
    if (!trim_blanks(value.substr(0, at)).empty()) bytes += value.substr(0, at);
    bytes += undo_transfer_encoding(
        word, is_base64 ? TransferEncoding::base64 : TransferEncoding::quoted_printable, storage);
    value = rest.substr(end + 2);
  }
  bytes += value;
  std::erase_if(bytes, [](char c) { return c == '\r' || c == '\n'; });
  return made_valid(bytes);
}

// Sendmail delivers plain text decoded.
std::string_view body_of(const SplitMessage& message, std::string& storage) {
  const auto& top = message.parts.front();
  if (top.kind == PartKind::text && message.body(top).size() < max_decoded_size) {
    return undo_transfer_encoding(message.body(top), top.content.encoding, storage);
  }
  return std::string_view(message.text).substr(top.body_begin);
}

// Delivery changes white space, so none of it counts.
MessageId digest_without_blanks(std::initializer_list<std::string_view> texts, std::uint64_t seed) {
  std::string content;
  for (const auto text : texts) {
    auto size = content.size();
    content.resize(size + text.size());
    for (const char c : text) {
      content[size] = c;
      size += is_blank(c) ? 0 : 1;
    }
    content.resize(size);
    content += '\n';
  }
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_withSeed(content.data(), content.size(), seed));
  return std::bit_cast<MessageId>(digest);
}

}  // namespace

// The Message-ID, author, subject and body. The date and the recipients are out, since servers add and
// rewrite them.
Identity identity_of(const SplitMessage& message, std::uint64_t seed, std::string_view own_subject_tag) {
  std::string message_id;
  std::string author;
  std::string subject;
  std::string former;
  HeaderCursor cursor(message.headers(message.parts.front()));
  while (const auto header = cursor.next()) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (is("message-id") && !is_made_by_server(header->value)) message_id += header->value;
    if (is("from")) author += header->value;
    if (is("subject")) {
      subject += without_filter_tags(subject_bytes(header->value), own_subject_tag);
      former += without_filter_tags(former_subject(header->value, message), own_subject_tag);
    }
  }
  std::erase_if(author, is_address_punctuation);
  std::string storage;
  const auto body = body_of(message, storage);

  const auto id = digest_without_blanks({message_id, author, subject, body}, seed);
  const auto former_id =
      former == subject ? id : digest_without_blanks({message_id, author, former, body}, seed);
  return {id, former_id == id ? std::nullopt : std::optional(former_id)};
}

}  // namespace junkd
