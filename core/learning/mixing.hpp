#pragma once

#include <vector>

#include "core/model/per_label.hpp"

namespace junkd {

// Interleaves the two classes in proportion, each in its own order. A lesson counts for as much as it is
// news, so a long run of one class teaches the wrong things.
template <typename T>
std::vector<T> mix_classes(PerLabel<std::vector<T>> sorted) {
  std::vector<T> mixed;
  const PerLabel<std::size_t> sizes{sorted.ham.size(), sorted.spam.size()};
  mixed.reserve(sizes.ham + sizes.spam);
  PerLabel<std::size_t> taken;
  while (taken != sizes) {
    const bool spam_is_behind = (2 * taken.spam + 1) * sizes.ham < (2 * taken.ham + 1) * sizes.spam;
    const Label next = spam_is_behind ? Label::spam : Label::ham;
    mixed.push_back(std::move(sorted[next][taken[next]++]));
  }
  return mixed;
}

}  // namespace junkd
