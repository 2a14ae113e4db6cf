#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/features/features.hpp"

namespace junkd {

// A fingerprint of a message's text that near copies mostly share: one-permutation MinHash
// (Li, Owen and Zhang, 2012). Where there is little text, the rest of the message fills in. It is stored.
struct MinHash {
  std::array<std::uint8_t, 32> minima{};
  std::uint32_t digest = 0;  // of all features, to tell a message from its near copies

  static MinHash of(const Features& features);

  // About in proportion to the share of words and word pairs that are the same.
  [[nodiscard]] std::size_t shared_minima(const MinHash& other) const;

  // 0 unless about three quarters are. It is higher the closer the
  // copy, and highest for the message itself.
  [[nodiscard]] std::size_t likeness(const MinHash& other) const;

  bool operator==(const MinHash&) const = default;
};

}  // namespace junkd
