#pragma once

#include <array>
#include <cstdint>

#include "core/features/features.hpp"

namespace junkd {

// A fingerprint of a message's text that near copies mostly share: one-permutation MinHash
// (Li, Owen and Zhang, 2012).
struct Sketch {
  std::array<std::uint16_t, 8> minima{};  // 0 where no feature fell

  static Sketch of(const Features& features);

  // Likely when at least about two thirds of the words and word pairs are the same.
  [[nodiscard]] bool resembles(const Sketch& other) const;

  bool operator==(const Sketch&) const = default;
};

}  // namespace junkd
