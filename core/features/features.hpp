#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace junkd {

// Stored hashes mean something only under the tokeniser that made them, which this number names.
constexpr int feature_format = 1;

// The parts of a message, each modelled as a multinomial of its own.
enum class Field : std::uint8_t {
  path,
  addresses,
  headers,
  subject,
  words,
  pairs,
  markup,
  links,
  structure,
  hidden
};

constexpr std::array<std::string_view, 10> field_names = {
    "path", "addresses", "headers", "subject", "words", "pairs", "markup", "links", "structure", "hidden"};
constexpr std::size_t field_count = field_names.size();

template <typename T>
using PerField = std::array<T, field_count>;

// A seeded hash of a token and its field, uniform in all 32 bits.
using Feature = std::uint32_t;

// The distinct features of one message, field after field.
struct Features {
  std::vector<Feature> hashes;
  PerField<std::uint32_t> ends{};  // where each field stops in `hashes`

  [[nodiscard]] std::span<const Feature> of(std::size_t field) const {
    const std::uint32_t begin = field == 0 ? 0 : ends[field - 1];
    return std::span(hashes).subspan(begin, ends[field] - begin);
  }
  bool operator==(const Features&) const = default;
};

}  // namespace junkd
