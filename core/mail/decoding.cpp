#include "core/mail/decoding.hpp"

#include <gmime/gmime.h>

#include <iterator>
#include <memory>
#include <mutex>

#include "core/mail/charsets.hpp"
#include "core/mail/header_block.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

template <typename T>
using Object = std::unique_ptr<T, decltype([](void* object) { g_object_unref(object); })>;
using GlibText = std::unique_ptr<char, decltype([](char* text) { g_free(text); })>;

// GMime remembers every charset label that it is shown until the process ends, so it is shown only real ones.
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
    safe.append(known_charset(value.substr(0, end))).append(value.substr(end, word_end + 2 - end));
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
      safe += known_charset(value.substr(0, end));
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
  info.is_attached = !ascii::starts_with_ignoring_case(trim_blanks(value), "inline");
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

ContentInfo read_content_headers(std::string_view headers) {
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

}  // namespace

void start_gmime() {
  static std::once_flag once;
  std::call_once(once, g_mime_init);
}

ContentInfo read_content_info(std::string_view headers) {
  ContentInfo info = read_content_headers(headers);
  info.named_as_message = ascii::lower(info.file_name).ends_with(".eml");
  constexpr std::string_view padded_end = "=?=";
  if (info.file_name.empty() || headers.find(padded_end) == std::string_view::npos) return info;

  // Some versions of GMime drop what follows a padded word, up to a word in another encoding.
  std::string mended;
  for (auto at = headers.find(padded_end); at != std::string_view::npos; at = headers.find(padded_end)) {
    mended.append(headers.substr(0, at + padded_end.size())).append("=?utf-8?q?\?=");
    headers.remove_prefix(at + padded_end.size());
  }
  info.file_name = read_content_headers(mended.append(headers)).file_name;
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

std::string encode_header(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  start_gmime();
  return GlibText(g_mime_utils_header_encode_text(nullptr, made_valid(text).c_str(), "UTF-8")).get();
}

}  // namespace junkd
