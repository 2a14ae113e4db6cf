#include "core/identity/former_subject.hpp"

#include <gmime/gmime.h>

#include <array>
#include <iterator>
#include <memory>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_label_size = 40;

constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"iso-8859-1", "cp1252"},
    {"latin1", "cp1252"},
    {"gb2312", "gb18030"},
    {"gbk", "gb18030"},
    {"x-gbk", "gb18030"},
    {"gb_2312-80", "gb18030"},
    {"euc-kr", "cp949"},
    {"ks_c_5601-1987", "cp949"},
    {"shift_jis", "cp932"},
    {"shift-jis", "cp932"},
    {"x-sjis", "cp932"},
    {"x-euc-jp", "euc-jp"},
    {"iso-2022-jp", "iso-2022-jp-3"},
    {"tis-620", "cp874"},
    {"iso-8859-8-i", "iso-8859-8"},
    {"unicode-1-1-utf-7", "utf-7"},
    {"us-ascii", "utf-8"},
    {"ascii", "utf-8"},
    {"utf8", "utf-8"},
});

// The name that iconv knows the charset by, or "utf-8".
std::string charset_named(std::string_view label) {
  std::string name = ascii::lower(label.substr(0, max_label_size));
  const auto* alias = std::ranges::find(aliases, name, [](const auto& pair) { return pair.first; });
  if (alias != aliases.end()) name = alias->second;
  const bool is_plain =
      std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; });
  return !name.empty() && is_plain && Converter(name) ? name : "utf-8";
}

std::string converted(std::string_view bytes, const std::string& charset) {
  if (charset == "utf-8") return made_valid(bytes);
  std::string text;
  Converter(charset).convert(bytes, text);
  return made_valid(text);
}

// RFC 2047 words with labels that iconv knows. From one that never ends onwards, none is a word.
std::string with_known_labels(std::string_view value) {
  std::string known;
  for (auto at = value.find("=?"); at != std::string_view::npos; at = value.find("=?")) {
    known += value.substr(0, at + 2);
    value.remove_prefix(at + 2);
    const auto end = value.find('?');
    if (end == value.npos || end + 3 > value.size() || !is_letter(value[end + 1]) || value[end + 2] != '?')
      continue;
    const auto word_end = value.find("?=", end + 3);
    if (word_end == std::string_view::npos) {
      known.back() = ' ';
      std::ranges::replace_copy(value, std::back_inserter(known), '?', ' ');
      return known;
    }
    const auto label = value.substr(0, end);
    known += charset_named(ascii::trim(label.substr(0, label.find('*')), "\" "));
    known += value.substr(end, word_end + 2 - end);
    value.remove_prefix(word_end + 2);
  }
  return known += value;
}

}  // namespace

std::string former_subject(std::string_view value, const SplitMessage& message) {
  const auto part =
      std::ranges::find_if(message.parts, [](const Part& p) { return !p.content.charset.empty(); });
  const auto label = part == message.parts.end() ? std::string_view() : part->content.charset;

  auto line = unfolded(value);
  if (label.starts_with("iso-2022") && line.find('\x1B') != std::string::npos) {
    line = converted(line, charset_named(label));
  }
  if (line.find("=?") == std::string::npos) {
    return valid_prefix(line).size() == line.size() ? line : converted(line, charset_named(label));
  }

  start_gmime();
  const std::unique_ptr<GMimeParserOptions, decltype(&g_mime_parser_options_free)> options(
      g_mime_parser_options_new(), g_mime_parser_options_free);
  const auto charset = charset_named(label);
  std::array<const char*, 4> fallbacks = {"utf-8", charset.c_str(), "iso-8859-1", nullptr};
  g_mime_parser_options_set_fallback_charsets(options.get(), fallbacks.data());
  const std::unique_ptr<char, decltype(&g_free)> decoded(
      g_mime_utils_header_decode_text(options.get(), with_known_labels(line).c_str()), g_free);
  return made_valid(ascii::trim(decoded.get()));
}

}  // namespace junkd
