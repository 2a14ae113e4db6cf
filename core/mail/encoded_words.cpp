// RFC 2047 words, read as leniently as mail clients read them. GMime's own decoder is no use here: Debian
// 12's drops the words that follow a padded one.

#include <optional>

#include "core/mail/charsets.hpp"
#include "core/mail/decoding.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

struct EncodedWord {
  std::string_view before;  // the plain text
  std::string charset;
  std::string bytes;
};

// Takes all up to the end of the next word off `value`, if there is one.
std::optional<EncodedWord> take_word(std::string_view& value) {
  for (auto at = value.find("=?"); at != std::string_view::npos; at = value.find("=?", at + 2)) {
    auto rest = value.substr(at + 2);
    const auto label = take_until(rest, '?');
    const bool is_base64 = ascii::starts_with_ignoring_case(rest, "b?");
    if (!is_base64 && !ascii::starts_with_ignoring_case(rest, "q?")) continue;
    const auto end = rest.find("?=", 2);
    if (end == std::string_view::npos) break;

    std::string text(rest.substr(2, end - 2));
    std::ranges::replace(text, '_', ' ');
    if (is_base64) text += "==";  // some writers leave the padding out
    std::string storage;
    const auto encoding = is_base64 ? TransferEncoding::base64 : TransferEncoding::quoted_printable;
    EncodedWord word{value.substr(0, at), std::string(known_charset(label)),
                     std::string(undo_transfer_encoding(text, encoding, storage))};
    value = rest.substr(end + 2);
    return word;
  }
  return std::nullopt;
}

}  // namespace

std::string decode_header(std::string_view value, std::string_view charset) {
  const std::string line = unfolded(value);
  std::string text;
  std::string storage;
  const auto append_plain = [&](std::string_view bytes) {
    const bool has_escapes = charset.starts_with("iso-2022") && bytes.find('\x1B') != std::string_view::npos;
    const bool is_utf8 = !has_escapes && valid_prefix(bytes).size() == bytes.size();
    text += is_utf8 ? bytes : to_utf8(bytes, charset, storage);
  };

  // Words in a row are converted together, since writers split characters between them.
  std::string_view rest = line;
  EncodedWord run;
  while (auto word = take_word(rest)) {
    const bool is_adjacent = trim_blanks(word->before).empty();
    if (is_adjacent && word->charset == run.charset) {
      run.bytes += word->bytes;
      continue;
    }
    text += to_utf8(run.bytes, run.charset, storage);
    if (!is_adjacent) append_plain(word->before);
    run = std::move(*word);
  }
  if (!run.bytes.empty()) text += to_utf8(run.bytes, run.charset, storage);
  append_plain(rest);
  return std::string(ascii::trim(text));
}

}  // namespace junkd
