#include "core/model/decision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace junkd {
namespace {

constexpr std::size_t clues_each_way = 15;
constexpr double clear_margin = 1;  // in log odds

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

Judgement judge_evidence(const Evidence& evidence, const Lookup& lookup, const Policy& policy) {
  Judgement judgement{.prior_log_odds = logit(policy.prior),
                      .log_likelihood_ratio = lookup.calibration.log_likelihood_ratio(evidence),
                      .reason = what_is_lacking(lookup.lessons, policy.min_lessons)};
  if (const std::optional<Label> label = lookup.precedent) {
    const double boundary =
        label == Label::spam ? policy.threshold : std::min(policy.threshold, policy.unsure_threshold);
    const double shortfall = clear_margin - sign_of(*label) * (judgement.log_odds() - logit(boundary));
    judgement.log_likelihood_ratio += sign_of(*label) * std::max(0.0, shortfall);
  }
  judgement.verdict =
      judgement.reason.empty() ? verdict_at(judgement.log_odds(), policy) : Verdict::not_ready;
  return judgement;
}

}  // namespace

std::string what_is_lacking(const LessonCounts& lessons, const LessonCounts& needed) {
  std::string lacking;
  for (const Label label : {Label::spam, Label::ham}) {
    if (lessons[label] >= needed[label]) continue;
    lacking += fmt::format("{} {} more {}", lacking.empty() ? "needs" : " and",
                           needed[label] - lessons[label], name_of(label));
  }
  return lacking;
}

Verdict verdict_at(double log_odds, const Policy& policy) {
  const double posterior = sigmoid(log_odds);
  if (posterior >= policy.threshold) return Verdict::spam;
  return posterior >= policy.unsure_threshold ? Verdict::unsure : Verdict::ham;
}

Judgement judge(const Features& features, const Lookup& lookup, const Policy& policy) {
  return judge_evidence(weigh(features, lookup.tallies, lookup.totals), lookup, policy);
}

Explanation explain(const NamedFeatures& named, const Lookup& lookup, const Policy& policy) {
  const Features& features = named.features;
  const Calibration& calibration = lookup.calibration;
  const Evidence evidence = weigh(features, lookup.tallies, lookup.totals);
  Explanation explanation{.judgement = judge_evidence(evidence, lookup, policy)};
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
