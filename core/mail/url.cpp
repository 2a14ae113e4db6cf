#include "core/mail/url.hpp"

#include <arpa/inet.h>
#include <glib.h>
#include <libpsl.h>
#include <unicode/bytestream.h>
#include <unicode/idna.h>

#include <array>
#include <charconv>
#include <memory>

#include "core/mail/decoding.hpp"
#include "core/mail/text_search.hpp"
#include "core/mail/utf8.hpp"

namespace junkd {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr int most_escapings = 3;  // one for each service that has wrapped a link

// These have a host however many slashes, of either kind, follow their colon.
constexpr auto web_schemes = std::to_array<std::string_view>({"http", "https", "ftp", "ws", "wss"});

constexpr bool is_slash(char c) { return c == '/' || c == '\\'; }
constexpr CharacterSet in_authority([](char c) { return !is_slash(c) && c != '?' && c != '#'; });
constexpr CharacterSet in_host([](char c) { return is_alphanumeric(c) || c == '.' || c == '-'; });

std::string in_ascii(const std::string& host) {
  UErrorCode status = U_ZERO_ERROR;
  static const std::unique_ptr<const icu::IDNA> idna(
      icu::IDNA::createUTS46Instance(UIDNA_NONTRANSITIONAL_TO_ASCII, status));
  std::string converted;
  icu::StringByteSink sink(&converted);
  icu::IDNAInfo info;
  if (idna) idna->nameToASCII_UTF8(host, sink, info, status);
  return converted;
}

void read_authority(std::string_view authority, Url& url) {
  char* host = nullptr;
  int port = -1;
  constexpr auto flags =
      static_cast<GUriFlags>(G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED | G_URI_FLAGS_NON_DNS);
  // All before the last '@' is the user's name, whatever it holds.
  url.has_user = authority.find('@') != npos;
  authority.remove_prefix(authority.rfind('@') + 1);
  g_uri_split(("//" + std::string(authority)).c_str(), flags, nullptr, nullptr, &host, &port, nullptr,
              nullptr, nullptr, nullptr);
  url.has_port = port >= 0;
  url.has_escaped_host = authority.find('%') != npos;
  url.host = percent_decoded(host == nullptr ? "" : host);
  g_free(host);

  url.host = is_ascii(url.host) ? ascii::lower(url.host) : in_ascii(url.host);
  // An address may be written as one number, or in octal or hexadecimal.
  if (url.host.ends_with('.')) url.host.pop_back();
  std::array<char, INET_ADDRSTRLEN> dotted{};
  if (in_addr address{};
      !url.host.empty() && is_digit(url.host[0]) && inet_aton(url.host.c_str(), &address) != 0) {
    url.host = inet_ntop(AF_INET, &address, dotted.data(), dotted.size());
  }
}

// Adds the link that `text` starts with, if it does.
void add_if_link(std::string_view text, bool is_value, std::vector<std::string>& links) {
  const auto starts = [&](std::string_view start) { return ascii::starts_with_ignoring_case(text, start); };
  auto after_host = text;
  const bool names_host =
      is_value &&
      (starts("//") || (has_public_suffix(take_while(after_host, in_host)) && !after_host.starts_with('@')));
  if (starts("http:") || starts("https:") || names_host) {
    links.emplace_back(text);
  } else if (starts("http-3A__") || starts("https-3A__")) {  // as Proofpoint writes it
    std::string link(text);
    std::ranges::replace(link, '_', '/');
    links.push_back(percent_decoded(link, '-'));
  } else if (text.starts_with("aHR0c")) {  // "http" in base64
    std::string digits(
        take_while(text, [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '+'; }));
    std::ranges::replace(digits, '-', '+');
    std::ranges::replace(digits, '_', '/');
    std::string storage;
    links.push_back(made_valid(undo_transfer_encoding(digits + "==", TransferEncoding::base64, storage)));
  }
}

}  // namespace

// GLib's decoder refuses a text with one bad escape, which browsers leave as it stands.
std::string percent_decoded(std::string_view text, char mark) {
  std::string bytes;
  for (auto at = text.find(mark); at != npos; at = text.find(mark)) {
    const auto digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    const bool is_escape = std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.begin() + 2;
    bytes.append(text.substr(0, at)) += is_escape ? static_cast<char>(byte) : mark;
    text.remove_prefix(at + (is_escape ? 3 : 1));
  }
  return bytes += text;
}

Url read_url(std::string_view link, const Url* base) {
  std::string joined(trim_blanks(link));
  std::erase_if(joined, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
  std::string_view rest = joined;
  Url url;
  if (auto after = rest; !take_while(after, is_letter).empty() && after.starts_with(':')) {
    url.scheme = ascii::lower(take_until(rest, ':'));
    if (!is_one_of(url.scheme, web_schemes) && url.scheme != "mailto" && !rest.starts_with("//")) return url;
  }
  const bool names_host = rest.size() >= 2 && is_slash(rest[0]) && is_slash(rest[1]);
  if (base != nullptr && !names_host && (url.scheme.empty() || url.scheme == base->scheme)) {
    url = {base->scheme, base->host};
  } else {
    if (names_host || !url.scheme.empty()) take_while(rest, is_slash);
    read_authority(take_while(rest, in_authority), url);
  }
  url.rest = rest;
  return url;
}

std::vector<std::string> links_inside(std::string_view rest) {
  std::string plain(rest);
  for (int round = 0; round < most_escapings && plain.find('%') != npos; ++round)
    plain = made_valid(percent_decoded(plain));

  // Each may run on to the next, or to the end of its parameter.
  std::vector<std::string> links;
  std::size_t begin = 0;
  for (std::size_t at = 0; at <= plain.size(); ++at) {
    static constexpr CharacterSet may_matter(
        [](char c) { return c == '\0' || c == '&' || c == '=' || c == 'h' || c == 'H' || c == 'a'; });
    if (!may_matter(plain[at])) continue;
    const auto here = std::string_view(plain).substr(at);
    const bool divides = here.empty() || here[0] == '&' || here[0] == '=';
    const bool is_start = here.starts_with("aHR0c") || (ascii::starts_with_ignoring_case(here, "http") &&
                                                        here.substr(4, 4).find_first_of(":-") <= 1);
    if (!divides && !is_start) continue;
    add_if_link(std::string_view(plain).substr(begin, at - begin), begin > 0 && plain[begin - 1] == '=',
                links);
    begin = divides ? at + 1 : at;
  }
  return links;
}

bool has_public_suffix(std::string_view host) {
  const auto dot = host.rfind('.');
  return dot != npos && dot > 0 && dot + 1 < host.size() && is_letter(host.back()) &&
         psl_is_public_suffix2(psl_builtin(), ascii::lower(host.substr(dot + 1)).c_str(),
                               PSL_TYPE_ANY | PSL_TYPE_NO_STAR_RULE) != 0;
}

std::string_view registered_domain(const std::string& host) {
  const char* const domain = psl_registrable_domain(psl_builtin(), host.c_str());
  return domain == nullptr ? "" : domain;
}

}  // namespace junkd
