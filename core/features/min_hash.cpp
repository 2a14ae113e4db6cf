#include "core/features/min_hash.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace junkd {

MinHash MinHash::of(const Features& features) {
  MinHash result{.digest = std::reduce(features.hashes.begin(), features.hashes.end(), Feature{0})};
  const std::size_t bins = result.minima.size();
  // The high half ranks the text before the other fields.
  std::array<std::uint64_t, std::tuple_size_v<decltype(minima)>> lowest{};
  lowest.fill(std::numeric_limits<std::uint64_t>::max());
  for (std::size_t field = 0; field < field_count; ++field) {
    const auto kind = static_cast<Field>(field);
    const std::uint64_t rank = kind == Field::subject || kind == Field::words || kind == Field::pairs ? 0 : 1;
    for (const Feature feature : features.of(field))
      lowest[feature % bins] = std::min(lowest[feature % bins], rank << 32U | feature);
  }
  for (std::size_t bin = 0; bin < bins; ++bin)
    result.minima[bin] = static_cast<std::uint8_t>(lowest[bin] / bins);
  return result;
}

std::size_t MinHash::shared_minima(const MinHash& other) const {
  std::uint8_t same = 0;
  for (std::size_t bin = 0; bin < minima.size(); ++bin) same += minima[bin] == other.minima[bin] ? 1 : 0;
  return same;
}

std::size_t MinHash::likeness(const MinHash& other) const {
  const std::size_t same = shared_minima(other);
  if (same < minima.size() * 3 / 4) return 0;
  return same + (digest == other.digest ? 1 : 0);
}

}  // namespace junkd
