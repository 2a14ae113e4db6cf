#include "core/explanation/explanation.hpp"

#include <algorithm>
#include <cmath>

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

// A field's share is split among the tokens that decide it, in proportion to their evidence.
void collect_clues(const NamedFeatures& named, const Lookup& lookup, std::size_t field, double field_share,
                   Explanation& explanation) {
  const Testimony testimony = weigh_field(named.features, lookup.tallies, lookup.totals, field);
  const std::size_t first = named.features.begin_of(field);
  std::vector<Clue> clues;
  double sum = 0;
  for (std::size_t i = first + testimony.begin; i < first + testimony.end; ++i) {
    if (named.features.hashes[i] == doubt_mark(field)) continue;
    clues.push_back(
        {named.names[i], static_cast<Field>(field), token_evidence(lookup.tallies[i], lookup.totals, field)});
    sum += clues.back().weight;
  }
  if (sum == 0) return;
  for (Clue& clue : clues) {
    clue.weight *= std::abs(field_share / sum);
    if (clue.weight != 0)
      (clue.weight > 0 ? explanation.for_spam : explanation.for_ham).push_back(std::move(clue));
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
  const PerField<double> shares = calibration.field_shares(evidence);
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t size = features.of(field).size();
    const double known = count_known(std::span(lookup.tallies).subspan(features.begin_of(field), size));
    explanation.by_field[field] = shares[field] + bias_per_known * known;
    collect_clues(named, lookup, field, shares[field], explanation);
  }
  keep_strongest(explanation.for_spam);
  keep_strongest(explanation.for_ham);
  return explanation;
}

}  // namespace junkd
