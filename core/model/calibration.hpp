#pragma once

#include <cstddef>
#include <span>

#include "core/model/evidence.hpp"

namespace junkd {

// Turns evidence into an honest log likelihood ratio: a logistic fit of one weight for each field and a
// bias. The share of spam among the samples is taken out of it, so that any prior can be added.
class Calibration {
 public:
  // The evidence that lessons had before they were learnt, oldest first.
  using Samples = PerLabel<std::span<const Evidence>>;

  // Of each class, at most this many of the latest samples are worth passing to fit().
  static constexpr std::size_t window = 2500;

  // With no samples.
  Calibration();

  // The same samples always give the same result. Field weights stay positive, so that a lesson can only
  // move a message toward its label.
  static Calibration fit(const Samples& samples);

  // The sum of all field_share() and the bias_share(); 0 for a message with no known feature.
  [[nodiscard]] double log_likelihood_ratio(const Evidence& evidence) const;
  [[nodiscard]] double field_share(const Evidence& evidence, std::size_t field) const;
  [[nodiscard]] double bias_share(const Evidence& evidence) const;

 private:
  PerField<double> field_weights_{};
  double bias_ = 0;
};

}  // namespace junkd
