#pragma once

#include <array>

#include "core/model/judgement.hpp"

namespace junkd {

constexpr std::array<Label, 2> both_labels = {Label::ham, Label::spam};

constexpr Label opposite(Label label) { return label == Label::spam ? Label::ham : Label::spam; }

// Positive scores mean spam, so a score times this says how well it agrees with `label`.
constexpr double sign_of(Label label) { return label == Label::spam ? 1 : -1; }

template <typename T>
struct PerLabel {
  T ham{};
  T spam{};

  T& operator[](Label label) { return label == Label::spam ? spam : ham; }
  const T& operator[](Label label) const { return label == Label::spam ? spam : ham; }
  bool operator==(const PerLabel&) const = default;
};

}  // namespace junkd
