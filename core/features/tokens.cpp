#include "core/features/tokens.hpp"

#include <bit>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_host_size = 100;
constexpr std::size_t max_shape_size = 40;
constexpr std::size_t max_path_words = 6;

}  // namespace

void add_words(FeatureSet& features, WordScanner& scanner, const Source& words, const Source* pairs,
               std::size_t most) {
  const auto counted = pairs != nullptr ? pairs->field : words.field;
  const auto stop = features.size(counted) + std::min(most, features.room(counted));
  std::uint64_t last_hash = 0;
  std::string last_word;
  while (features.size(counted) < stop) {
    const auto word = scanner.next();
    if (word.empty()) break;
    const auto hash = features.add(words, word);
    if (pairs != nullptr && last_hash != 0) features.add_pair(*pairs, {last_hash, hash}, last_word, word);
    last_hash = hash;
    if (features.with_names()) last_word = word;
  }
}

void add_disguises(FeatureSet& features, std::string_view place, Disguises disguises) {
  if (disguises.invisible_characters) features.add(Field::structure, place, "invisible-characters");
  if (disguises.look_alikes) features.add(Field::structure, place, "look-alike-letters");
}

void add_host(FeatureSet& features, const Source& source, std::string_view host) {
  std::array<char, max_host_size> buffer;
  host = ascii::trim(host, ".:");
  if (host.size() > buffer.size()) host.remove_prefix(host.size() - buffer.size());
  std::ranges::transform(host, buffer.begin(), [](char c) { return ascii::lower(c); });
  host = {buffer.data(), host.size()};
  if (host.empty()) return;

  features.add(source, host);
  const bool is_address = is_digit(host.back()) || host.find(':') != std::string_view::npos;
  constexpr int most_levels = 3;
  int levels = 0;
  for (std::size_t i = 0; i < host.size() && levels < most_levels; ++i) {
    const auto at = is_address ? i : host.size() - 1 - i;
    if (host[at] != '.' && host[at] != ':') continue;
    features.add(source, is_address ? host.substr(0, at + 1) : host.substr(at + 1));
    ++levels;
  }
}

void add_link(FeatureSet& features, std::string_view label, std::string_view url) {
  if (features.room(Field::links) == 0) return;
  const auto source = features.source(Field::links, label);
  url = ascii::trim(url);
  auto rest = url;
  if (const auto scheme = take_while(rest, is_letter); rest.starts_with(':')) {
    features.add(source, ascii::lower(scheme.substr(0, max_shape_size)) + ':');
    if (!rest.starts_with("://") && !ascii::equal_ignoring_case(scheme, "mailto")) return;
    take_while(rest, [](char c) { return c == ':' || c == '/'; });
    url = rest;
  } else if (url.starts_with("//")) {
    url.remove_prefix(2);
  }
  auto host = take_while(url, [](char c) { return c != '/' && c != '?' && c != '#' && c != '\\'; });
  if (const auto at = host.rfind('@'); at != std::string_view::npos) {
    features.add(source, "(user name)");
    host.remove_prefix(at + 1);
  }
  if (host.find('%') != std::string_view::npos) features.add(source, "(escaped host)");
  const auto name = take_until(host, ':');
  if (!host.empty()) features.add(source, "(port)");
  if (!name.empty() && is_digit(name.back())) features.add(source, "(numeric host)");
  add_host(features, source, name);

  const auto path = features.source(Field::links, "path");
  url = url.substr(0, max_host_size);
  for (std::size_t i = 0; i < max_path_words && !url.empty(); ++i) {
    const auto word = take_next(url, is_alphanumeric);
    if (!word.empty() && word.size() <= 16) features.add(path, word);
  }
}

std::string shape_of(std::string_view text) {
  std::string shape;
  for (const char c : text) {
    if (shape.size() == max_shape_size) break;
    const char kind = is_digit(c) ? '9' : is_blank(c) ? ' ' : !is_letter(c) ? c : c >= 'a' ? 'a' : 'A';
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

std::string magnitude_of(std::size_t number) { return std::to_string(std::bit_floor(number)); }

}  // namespace junkd
