#include "core/features/typography.hpp"

#include <array>
#include <bit>
#include <cstdint>

#include "core/mail/text_search.hpp"

namespace junkd {
namespace {

constexpr std::size_t max_fragment_text = 16 * 1024;
constexpr std::size_t max_outlines = 200;

// What a byte stands for in an outline. Any white space is a space.
constexpr auto outline_of = [] {
  std::array<char, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    table[byte] = byte >= 0x80    ? 'u'
                  : is_blank(c)   ? ' '
                  : is_digit(c)   ? '9'
                  : !is_letter(c) ? c
                  : c >= 'a'      ? 'a'
                                  : 'A';
  }
  return table;
}();

// How often a character of an outline may stand in a row.
constexpr auto longest_run = [] {
  std::array<std::uint8_t, 128> table{};
  table.fill(3);
  table['a'] = table['u'] = 1;
  table['A'] = table['9'] = 2;
  return table;
}();

}  // namespace

void add_fragments(FeatureSet& features, std::string_view text) {
  const auto source = features.source(Field::fragments);
  std::uint32_t run = ' ';
  std::array<std::uint32_t, 256> chosen;
  std::size_t read = 0;
  while (!text.empty() && read < max_fragment_text && features.room(Field::fragments) > 0) {
    // A block at a time and without branches, since the choice is as good as random.
    std::size_t count = 0;
    const auto block = text.substr(0, chosen.size());
    text.remove_prefix(block.size());
    for (const char c : block) {
      const std::uint32_t byte = std::max<std::uint32_t>(static_cast<unsigned char>(c), ' ');
      const bool counts = byte != ' ' || (run & 0xFF) != ' ';
      run = counts ? run << 8 | byte : run;
      chosen[count] = run;
      count += static_cast<std::size_t>(counts && read < max_fragment_text) & (run * 0x9E3779B1U >> 31);
      read += counts ? 1 : 0;
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::array<char, 4> bytes = {static_cast<char>(chosen[i] >> 24),
                                         static_cast<char>(chosen[i] >> 16),
                                         static_cast<char>(chosen[i] >> 8), static_cast<char>(chosen[i])};
      features.add_bytes(source, bytes);
    }
  }
}

void add_style(FeatureSet& features, std::string_view text) {
  const auto source = features.source(Field::style);
  for (std::size_t outlines = 0; outlines < max_outlines; ++outlines) {
    std::size_t line_ends = 0;
    const auto gap = take_while(text, [&](char c) {
      line_ends += c == '\n' ? 1 : 0;
      return is_blank(c);
    });
    if (text.empty()) return;

    std::uint64_t outline = 0;  // its first eight characters
    unsigned bits = 0;
    const auto append = [&](char kind, bool wanted) {
      const bool fits = wanted && bits < 64;
      outline |= static_cast<std::uint64_t>(fits ? kind : '\0') << bits % 64;
      bits += fits ? 8 : 0;
    };
    append('^', line_ends > 0);
    append('^', line_ends > 1);
    append(' ', line_ends == 0 && gap.size() > 1);
    char last = ' ';
    std::size_t run = 0;
    take_while(text, [&](char c) {
      const char kind = outline_of[static_cast<unsigned char>(c)];
      if (kind == ' ') return false;
      run = kind == last ? run + 1 : 0;
      last = kind;
      append(kind, run < longest_run[static_cast<unsigned char>(kind)]);
      return true;
    });
    features.add_bytes(source, std::bit_cast<std::array<char, sizeof outline>>(outline));
  }
}

}  // namespace junkd
