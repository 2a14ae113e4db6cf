#include "core/explanation/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace junkd {
namespace {

constexpr std::size_t clues_each_way = 15;

// Words are what people can check, so no other field may crowd them out. Runs of bytes mean nothing alone.
std::size_t most_clues_from(Field field) {
  if (field == Field::words || field == Field::subject) return clues_each_way;
  return field == Field::fragments || field == Field::spelling ? 0 : 2;
}

void keep_strongest(std::vector<Clue>& clues) {
  std::ranges::sort(clues, std::greater{}, [](const Clue& clue) { return std::abs(clue.weight); });
  std::vector<Clue> kept;
  PerField<std::size_t> taken{};
  std::size_t other_than_words = 0;
  for (Clue& clue : clues) {
    const bool is_word = most_clues_from(clue.field) == clues_each_way;
    if (kept.size() == clues_each_way) break;
    if (++taken[static_cast<std::size_t>(clue.field)] > most_clues_from(clue.field)) continue;
    if (is_word || ++other_than_words <= clues_each_way / 2) kept.push_back(std::move(clue));
  }
  clues = std::move(kept);
}

// A field's share is split among its tokens in proportion to their evidence.
void collect_clues(const NamedFeatures& named, const Lookup& lookup, std::size_t field, double field_share,
                   Explanation& explanation) {
  const std::size_t end = named.features.ends[field];
  const std::size_t begin = end - named.features.of(field).size();
  std::vector<double> weights;
  for (std::size_t i = begin; i < end; ++i)
    weights.push_back(token_evidence(lookup.tallies[i], lookup.totals, field));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (sum == 0) return;
  for (std::size_t i = begin; i < end; ++i) {
    const double weight = weights[i - begin] * std::abs(field_share / sum);
    if (weight == 0) continue;
    (weight > 0 ? explanation.for_spam : explanation.for_ham)
        .push_back({named.names[i], static_cast<Field>(field), weight});
  }
}

}  // namespace

Explanation explain(const NamedFeatures& named, const Lookup& lookup, const Policy& policy) {
  const Features& features = named.features;
  const Calibration& calibration = lookup.calibration;
  const Evidence evidence = weigh(features, lookup.tallies, lookup.totals);
  Explanation explanation{.judgement = judge(features, lookup, policy)};
  explanation.by_correction =
      explanation.judgement.log_likelihood_ratio - calibration.log_likelihood_ratio(evidence);

  // The bias comes from knowing features at all, so the fields share it by how many known ones they have.
  const auto count_known = [](std::span<const Tally> tallies) {
    return static_cast<double>(std::ranges::count_if(tallies, [](Tally tally) { return tally != Tally{}; }));
  };
  const double bias_per_known = calibration.bias_share(evidence) / std::max(1.0, count_known(lookup.tallies));
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t size = features.of(field).size();
    const double known = count_known(std::span(lookup.tallies).subspan(features.ends[field] - size, size));
    const double share = calibration.field_share(evidence, field);
    explanation.by_field[field] = share + bias_per_known * known;
    collect_clues(named, lookup, field, share, explanation);
  }
  keep_strongest(explanation.for_spam);
  keep_strongest(explanation.for_ham);
  return explanation;
}

}  // namespace junkd
