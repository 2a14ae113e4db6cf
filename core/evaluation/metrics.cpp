#include "core/evaluation/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "core/model/per_label.hpp"

namespace junkd {
namespace {

template <typename Part, typename Whole>
std::optional<double> ratio(Part part, Whole whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

template <typename Scored>
std::vector<Trial> with_prior(std::span<const Scored> scored, double prior) {
  std::vector<Trial> trials;
  trials.reserve(scored.size());
  for (const Scored& one : scored) {
    trials.push_back({one.label, logit(prior) + one.log_likelihood_ratio, one.log_likelihood_ratio});
  }
  return trials;
}

}  // namespace

std::vector<Trial> trials_at_prior(std::span<const ScoredLesson> lessons, double prior) {
  return with_prior(lessons, prior);
}

std::vector<Trial> trials_at_prior(std::span<const Trial> trials, double prior) {
  return with_prior(trials, prior);
}

std::optional<double> Confusion::precision() const { return ratio(caught, caught + wrongly_tagged); }

std::optional<double> Confusion::catch_rate() const { return ratio(caught, caught + missed); }

std::optional<double> Confusion::false_alarm_rate() const {
  return ratio(wrongly_tagged, wrongly_tagged + rightly_delivered);
}

Confusion confusion_at(std::span<const Trial> trials, double threshold) {
  Confusion confusion;
  for (const Trial& trial : trials) {
    const bool tagged = sigmoid(trial.log_odds) >= threshold;
    if (trial.label == Label::spam) {
      ++(tagged ? confusion.caught : confusion.missed);
    } else {
      ++(tagged ? confusion.wrongly_tagged : confusion.rightly_delivered);
    }
  }
  return confusion;
}

std::optional<double> area_above_roc(std::span<const Trial> trials) {
  PerLabel<std::vector<double>> scores;
  for (const Trial& trial : trials) scores[trial.label].push_back(trial.log_odds);
  std::ranges::sort(scores.ham);
  double wrong_pairs = 0;
  for (const double spam : scores.spam) {
    const auto ties = std::ranges::equal_range(scores.ham, spam);
    wrong_pairs += static_cast<double>(scores.ham.end() - ties.end()) + static_cast<double>(ties.size()) / 2;
  }
  return ratio(wrong_pairs, scores.ham.size() * scores.spam.size());
}

std::optional<double> log_loss(std::span<const Trial> trials) {
  double sum = 0;
  for (const Trial& trial : trials) sum -= std::log(sigmoid(sign_of(trial.label) * trial.log_odds));
  return ratio(sum, trials.size());
}

std::vector<ReliabilityBin> reliability_table(std::span<const Trial> trials) {
  constexpr std::size_t bin_count = 10;
  std::vector<ReliabilityBin> table;
  table.reserve(bin_count);
  for (std::size_t i = 0; i < bin_count; ++i) {
    table.push_back(
        {.from = static_cast<double>(i) / bin_count, .to = static_cast<double>(i + 1) / bin_count});
  }
  for (const Trial& trial : trials) {
    const double posterior = sigmoid(trial.log_odds);
    ReliabilityBin& bin = table[std::min(bin_count - 1, static_cast<std::size_t>(posterior * bin_count))];
    const auto messages = static_cast<double>(++bin.messages);
    bin.mean_posterior += (posterior - bin.mean_posterior) / messages;
    bin.share_of_spam += ((trial.label == Label::spam ? 1 : 0) - bin.share_of_spam) / messages;
  }
  return table;
}

double calibration_error(std::span<const ReliabilityBin> table) {
  double distance = 0;
  std::size_t messages = 0;
  for (const ReliabilityBin& bin : table) {
    distance += static_cast<double>(bin.messages) * std::abs(bin.mean_posterior - bin.share_of_spam);
    messages += bin.messages;
  }
  return ratio(distance, messages).value_or(0);
}

std::optional<double> NaturalFrequencies::chance_that_a_tag_is_right() const {
  return ratio(caught, caught + wrongly_tagged);
}

NaturalFrequencies natural_frequencies(double messages, double prior, double catch_rate,
                                       double false_alarm_rate) {
  const double spam = messages * prior;
  const double good = messages - spam;
  return {.spam = spam, .caught = spam * catch_rate, .good = good, .wrongly_tagged = good * false_alarm_rate};
}

double recommended_threshold(double cost) { return cost / (cost + 1); }

}  // namespace junkd
