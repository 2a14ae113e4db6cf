#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/model/judgement.hpp"

// How good a set of scores is. A figure that the scores cannot give is an empty optional.
namespace junkd {

// Whether it has finite log odds.
constexpr bool is_open_probability(double number) { return number > 0 && number < 1; }

struct Trial {
  Label label = Label::ham;
  double log_odds = 0;
  double log_likelihood_ratio = 0;  // the log odds without their prior
};

// The trials that `lessons` would be at this share of spam.
std::vector<Trial> trials_at_prior(std::span<const ScoredLesson> lessons, double prior);
std::vector<Trial> trials_at_prior(std::span<const Trial> trials, double prior);

struct Confusion {
  std::size_t caught = 0;
  std::size_t missed = 0;
  std::size_t wrongly_tagged = 0;
  std::size_t rightly_delivered = 0;

  [[nodiscard]] std::optional<double> precision() const;
  [[nodiscard]] std::optional<double> catch_rate() const;  // recall
  [[nodiscard]] std::optional<double> false_alarm_rate() const;
};

Confusion confusion_at(std::span<const Trial> trials, double threshold);

// The share of pairs of one spam and one ham that are ranked the wrong way round; ties count half.
std::optional<double> area_above_roc(std::span<const Trial> trials);

std::optional<double> log_loss(std::span<const Trial> trials);

// The messages whose posterior is in [from, to); the last bin includes 1.
struct ReliabilityBin {
  double from = 0;
  double to = 0;
  std::size_t messages = 0;
  double mean_posterior = 0;
  double share_of_spam = 0;
};

// Ten bins of equal width, empty ones included.
std::vector<ReliabilityBin> reliability_table(std::span<const Trial> trials);

// The mean distance between what was promised and what was found, weighted by the bins' sizes.
double calibration_error(std::span<const ReliabilityBin> table);

// What rates mean for a number of messages.
struct NaturalFrequencies {
  double spam = 0;
  double caught = 0;
  double good = 0;
  double wrongly_tagged = 0;

  [[nodiscard]] std::optional<double> chance_that_a_tag_is_right() const;
};

NaturalFrequencies natural_frequencies(double messages, double prior, double catch_rate,
                                       double false_alarm_rate);

// For a calibrated posterior, the threshold with the lowest expected cost when losing one good message is
// as bad as `cost` missed spams.
double recommended_threshold(double cost);

}  // namespace junkd
