#pragma once

#include <array>
#include <cstdint>

#include "core/features/features.hpp"

namespace junkd {

// A fingerprint of a message's text that near copies mostly share: one-permutation MinHash
// (Li, Owen and Zhang, 2012).
struct MinHash {
  std::array<std::uint16_t, 8> minima{};  // 0 where no feature fell

  static MinHash of(const Features& features);

  // Likely when at least about two thirds of the words and word pairs are the same.
  [[nodiscard]] bool resembles(const MinHash& other) const;

  bool operator==(const MinHash&) const = default;
};

}  // namespace junkd
