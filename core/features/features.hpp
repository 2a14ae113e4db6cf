#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace junkd {

// Raise it with each new field and each change to field_versions, so that older releases keep off.
constexpr int feature_format = 1;

// The parts of a message, each modelled as a multinomial of its own.
enum class Field : std::uint8_t {
  path,       // Received headers from before the message reached this site
  addresses,  // authors and recipients
  mailer,     // which headers there are, in what order, and the ones that describe the software
  headers,    // the values of the other headers
  subject,
  spelling,  // runs of four bytes from the subject and the addresses
  words,
  pairs,      // of words
  fragments,  // runs of four bytes from the text
  style,      // capitals, punctuation and layout
  markup,
  links,
  structure,  // MIME parts, file names, and tricks played on filters
  hidden,     // words that a mail client does not show
};

constexpr auto field_names = std::to_array<std::string_view>(
    {"path", "addresses", "mailer", "headers", "subject", "spelling", "words", "pairs", "fragments", "style",
     "markup", "links", "structure", "hidden"});
constexpr std::size_t field_count = field_names.size();

template <typename T>
using PerField = std::array<T, field_count>;

// Raise a field's version when its stored hashes lose their meaning. Stored lessons then do without that
// field, as they do without one that is added at the end, and keep all the others.
constexpr PerField<std::uint8_t> field_versions = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

// A seeded hash of a token and its field, uniform in all 32 bits.
using Feature = std::uint32_t;

// Features from text that the recipient may not see come last in their field, after this one.
constexpr Feature doubt_mark(std::size_t field) { return ~static_cast<Feature>(field); }

// The distinct features of one message, field after field, each in the order in which it is read.
struct Features {
  std::vector<Feature> hashes;
  PerField<std::uint32_t> ends{};  // where each field stops in `hashes`

  [[nodiscard]] std::uint32_t begin_of(std::size_t field) const { return field == 0 ? 0 : ends[field - 1]; }
  [[nodiscard]] std::span<const Feature> of(std::size_t field) const {
    return std::span(hashes).first(ends[field]).subspan(begin_of(field));
  }
  // How many come before the field's doubt_mark(); all if it has none.
  [[nodiscard]] std::size_t sure_size(std::size_t field) const {
    const auto own = of(field);
    return static_cast<std::size_t>(std::ranges::find(own, doubt_mark(field)) - own.begin());
  }
  bool operator==(const Features&) const = default;
};

}  // namespace junkd
