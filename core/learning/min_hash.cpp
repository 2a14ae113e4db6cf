#include "core/learning/min_hash.hpp"

#include <algorithm>
#include <limits>

namespace junkd {

MinHash MinHash::of(const Features& features) {
  constexpr Feature nothing = std::numeric_limits<Feature>::max();
  std::array<Feature, std::tuple_size_v<decltype(minima)>> lowest{};
  lowest.fill(nothing);
  for (const Field field : {Field::subject, Field::words, Field::pairs}) {
    for (const Feature feature : features.of(static_cast<std::size_t>(field))) {
      Feature& bin = lowest[feature % lowest.size()];
      bin = std::min(bin, feature);
    }
  }
  MinHash min_hash;
  std::ranges::transform(lowest, min_hash.minima.begin(), [&](Feature feature) {
    return static_cast<std::uint16_t>(feature == nothing ? 0 : feature / lowest.size());
  });
  return min_hash;
}

bool MinHash::resembles(const MinHash& other) const {
  constexpr int matches_needed = 6;
  int matches = 0;
  for (std::size_t i = 0; i < minima.size(); ++i)
    matches += minima[i] != 0 && minima[i] == other.minima[i] ? 1 : 0;
  return matches >= matches_needed;
}

}  // namespace junkd
