#include "core/mail/decoding.hpp"

#include <gmime/gmime.h>

#include <array>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>

#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_label_size = 40;
constexpr std::size_t max_open_converters = 64;  // for each thread

template <typename T>
using Object = std::unique_ptr<T, decltype([](void* object) { g_object_unref(object); })>;
using GlibText = std::unique_ptr<char, decltype([](char* text) { g_free(text); })>;

// Mail clients read these labels as the supersets that senders really use (WHATWG Encoding, section 4.2).
std::string_view superset_of(std::string_view label) {
  constexpr auto supersets = std::to_array<std::pair<std::string_view, std::string_view>>({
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
  const auto* found = std::ranges::find(supersets, label, [](const auto& pair) { return pair.first; });
  return found == supersets.end() ? label : found->second;
}

struct Charset {
  std::string name = "utf-8";
  Converter converter;  // none for UTF-8
};

// Opening a converter loads a shared library, so each thread keeps the ones that it has used.
const Charset& charset_for(std::string_view label) {
  thread_local std::map<std::string, Charset> charsets;
  if (charsets.size() > max_open_converters) charsets.clear();
  const auto [entry, is_new] = charsets.try_emplace(ascii::lower(label.substr(0, max_label_size)));
  if (!is_new) return entry->second;

  const std::string name(superset_of(entry->first));
  const bool is_plain_name =
      std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; });
  if (!name.empty() && is_plain_name && name != "utf-8") {
    if (Converter converter(name); converter) entry->second = {name, std::move(converter)};
  }
  return entry->second;
}

// Whether the label alone shows that ASCII bytes stand for themselves, as they do not in UTF-7 or ISO 2022.
bool extends_ascii(std::string_view charset) {
  return charset.starts_with("iso-8859") || charset.starts_with("windows-125");
}

// GMime remembers every charset label that it is shown until the process ends, so it is shown only real ones.
std::string_view real_label(std::string_view label) {
  return charset_for(ascii::trim(label.substr(0, label.find('*')), "\" ")).name;
}

// RFC 2047 words with real labels. One that never ends is defused: GMime would search for each one's end.
std::string with_safe_words(std::string_view value) {
  std::string safe;
  for (auto at = value.find("=?"); at != std::string_view::npos; at = value.find("=?")) {
    safe += value.substr(0, at + 2);
    value.remove_prefix(at + 2);
    const auto end = value.find('?');
    if (end == value.npos || end + 3 > value.size() || !is_letter(value[end + 1]) || value[end + 2] != '?')
      continue;
    const auto word_end = value.find("?=", end + 3);
    if (word_end == std::string_view::npos) {
      safe.back() = ' ';
      std::ranges::replace_copy(value, std::back_inserter(safe), '?', ' ');
      return safe;
    }
    safe.append(real_label(value.substr(0, end))).append(value.substr(end, word_end + 2 - end));
    value.remove_prefix(word_end + 2);
  }
  return safe += value;
}

// RFC 2231 parameters, name*=label'language'text, with real labels.
std::string with_safe_parameters(std::string_view value) {
  std::string safe;
  for (auto at = value.find("*="); at != std::string_view::npos; at = value.find("*=")) {
    safe += value.substr(0, at + 2);
    value.remove_prefix(at + 2);
    if (value.starts_with('"')) safe += '"';
    const auto end = value.find_first_of(value.starts_with('"') ? "'\"" : "';", 1);
    if (end != std::string_view::npos && value[end] == '\'' && !value.starts_with('\'')) {
      safe += real_label(value.substr(0, end));
      value.remove_prefix(end);
    } else if (value.starts_with('"')) {
      value.remove_prefix(1);
    }
  }
  return safe += value;
}

std::string parameters_for_gmime(std::string_view value) {
  start_gmime();
  return with_safe_parameters(with_safe_words(unfolded(value)));
}

std::string_view or_empty(const char* text) { return text == nullptr ? "" : text; }

void read_content_type(std::string_view value, ContentInfo& info) {
  const Object<GMimeContentType> type(
      g_mime_content_type_parse(nullptr, parameters_for_gmime(value).c_str()));
  const auto parameter = [&](const char* name) {
    return or_empty(g_mime_content_type_get_parameter(type.get(), name));
  };
  info.type = ascii::lower(or_empty(type->type)) + '/' + ascii::lower(or_empty(type->subtype));
  // GMime calls what it cannot parse binary, whereas clients show it as text (RFC 2045, section 5.2).
  if (info.type == "application/octet-stream" &&
      find_ignoring_case(value, "application") == std::string::npos) {
    info.type.clear();
  }
  info.charset = ascii::lower(ascii::trim(parameter("charset")));
  info.boundary = ascii::trim(parameter("boundary"));
  if (info.file_name.empty()) info.file_name = made_valid(parameter("name"));
}

void read_disposition(std::string_view value, ContentInfo& info) {
  if (value.find('=') == std::string_view::npos) return;
  const Object<GMimeContentDisposition> disposition(
      g_mime_content_disposition_parse(nullptr, parameters_for_gmime(value).c_str()));
  const auto name = or_empty(g_mime_content_disposition_get_parameter(disposition.get(), "filename"));
  if (!name.empty()) info.file_name = made_valid(name);
}

TransferEncoding encoding_named(std::string_view value) {
  switch (g_mime_content_encoding_from_string(std::string(ascii::trim(value, " \t\r\n\";")).c_str())) {
    case GMIME_CONTENT_ENCODING_BASE64:
      return TransferEncoding::base64;
    case GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE:
      return TransferEncoding::quoted_printable;
    case GMIME_CONTENT_ENCODING_UUENCODE:
      return TransferEncoding::uuencode;
    default:
      return TransferEncoding::none;
  }
}

}  // namespace

void start_gmime() {
  static std::once_flag once;
  std::call_once(once, g_mime_init);
}

ContentInfo read_content_info(std::string_view headers) {
  ContentInfo info;
  int types = 0;
  int encodings = 0;
  int dispositions = 0;
  HeaderCursor cursor(headers);
  while (const auto header = cursor.next()) {
    const auto is = [&](std::string_view name) { return ascii::equal_ignoring_case(header->name, name); };
    if (is("content-type") && types++ == 0) read_content_type(header->value, info);
    if (is("content-disposition") && dispositions++ == 0) read_disposition(header->value, info);
    if (is("content-transfer-encoding") && encodings++ == 0) info.encoding = encoding_named(header->value);
  }
  info.repeats_type = types > 1;
  return info;
}

std::string_view undo_transfer_encoding(std::string_view body, TransferEncoding encoding,
                                        std::string& storage) {
  if (encoding == TransferEncoding::none) return body;
  constexpr std::size_t held_back = 64;
  storage.resize(body.size() + held_back);
  std::size_t size = 0;
  const auto decode = [&](auto step, std::string_view piece) {
    int state = 0;
    guint32 saved = 0;
    size += step(reinterpret_cast<const unsigned char*>(piece.data()), piece.size(),
                 reinterpret_cast<unsigned char*>(&storage[size]), &state, &saved);
  };
  if (encoding == TransferEncoding::quoted_printable) {
    decode(g_mime_encoding_quoted_decode_step, body);
  } else if (encoding == TransferEncoding::uuencode) {
    const auto begin = body.find('\n', body.find("begin "));
    decode(g_mime_encoding_uudecode_step, body.substr(begin == std::string_view::npos ? 0 : begin + 1));
  } else {
    // GMime stops at the first padding, whereas mail clients show what follows it.
    while (!body.empty()) {
      const auto piece = body.substr(0, body.find_first_not_of("=\r\n", body.find('=')));
      decode(g_mime_encoding_base64_decode_step, piece);
      body.remove_prefix(piece.size());
    }
  }
  return std::string_view(storage).substr(0, size);
}

std::string_view to_utf8(std::string_view bytes, std::string_view charset, std::string& storage) {
  if (!extends_ascii(charset) || !is_ascii(bytes)) {
    if (const auto& converter = charset_for(charset).converter; converter) {
      converter.convert(bytes, storage);
      bytes = storage;
    }
  }
  if (valid_prefix(bytes).size() == bytes.size()) return bytes;
  return storage = made_valid(bytes);
}

std::string encode_header(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  start_gmime();
  return GlibText(g_mime_utils_header_encode_text(nullptr, made_valid(text).c_str(), "UTF-8")).get();
}

std::string decode_header(std::string_view value, std::string_view charset) {
  auto line = unfolded(value);
  std::string storage;
  if (charset.starts_with("iso-2022") && line.find('\x1B') != std::string::npos) {
    line = std::string(to_utf8(line, charset, storage));
  }
  if (line.find("=?") == std::string::npos) {
    return valid_prefix(line).size() == line.size() ? line : std::string(to_utf8(line, charset, storage));
  }

  start_gmime();
  const std::unique_ptr<GMimeParserOptions, decltype(&g_mime_parser_options_free)> options(
      g_mime_parser_options_new(), g_mime_parser_options_free);
  std::array<const char*, 4> fallbacks = {"utf-8", charset_for(charset).name.c_str(), "iso-8859-1", nullptr};
  g_mime_parser_options_set_fallback_charsets(options.get(), fallbacks.data());
  const GlibText decoded(g_mime_utils_header_decode_text(options.get(), with_safe_words(line).c_str()));
  return made_valid(ascii::trim(decoded.get()));
}

}  // namespace junkd
