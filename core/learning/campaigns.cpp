#include "core/learning/campaigns.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace junkd {

std::vector<std::vector<std::size_t>> find_campaigns(std::span<const Lesson* const> lessons) {
  // Each lesson points to an earlier one of its campaign, or to itself.
  std::vector<std::size_t> links(lessons.size());
  std::iota(links.begin(), links.end(), 0);
  const auto first_of = [&](std::size_t i) {
    while (links[i] != i) i = links[i] = links[links[i]];
    return i;
  };

  // Similar texts nearly always agree in some pair of minima, so a lesson is compared with the first that
  // does.
  constexpr std::size_t bins = std::tuple_size_v<decltype(MinHash::minima)>;
  for (std::size_t bin = 0; bin < bins; bin += 2) {
    PerLabel<std::unordered_map<int, std::size_t>> first_with;
    for (std::size_t i = 0; i < lessons.size(); ++i) {
      const MinHash& own = lessons[i]->min_hash;
      const int pair = own.minima[bin] * 256 + own.minima[bin + 1];
      const std::size_t other = first_with[lessons[i]->teaching.label].try_emplace(pair, i).first->second;
      if (own.shared_minima(lessons[other]->min_hash) < bins / 2) continue;
      const auto [earlier, later] = std::minmax({first_of(i), first_of(other)});
      links[later] = earlier;
    }
  }

  std::vector<std::vector<std::size_t>> campaigns(lessons.size());
  for (std::size_t i = 0; i < lessons.size(); ++i) campaigns[first_of(i)].push_back(i);
  std::erase_if(campaigns, [](const auto& members) { return members.empty(); });
  return campaigns;
}

}  // namespace junkd
