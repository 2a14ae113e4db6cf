#include "core/features/tokens.hpp"

#include <bit>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_host_size = 100;
constexpr std::size_t max_shape_size = 40;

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
