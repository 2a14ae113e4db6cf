#pragma once

#include <cstddef>
#include <vector>

#include "core/model/evidence.hpp"

namespace junkd {

// Turns evidence into an honest log likelihood ratio: a logistic fit of one weight for each field and a
// bias. The share of spam among the samples is taken out of it, so that any prior can be added.
struct Calibration {
  // What the other lessons say of one lesson.
  struct Sample {
    Evidence evidence;
    Label label = Label::ham;
    double weight = 1;
  };

  // With no samples.
  Calibration();

  // The same samples always give the same result. Field weights stay positive, so that a lesson can only
  // move a message toward its label. A sample whose evidence contradicts its label counts for little.
  static Calibration fit(std::vector<Sample> samples);

  // The sum of the field_shares() and the bias_share(); 0 for a message with no known feature. Headers that
  // the recipient does not see can speak for a message only so far, whatever the samples say of them.
  [[nodiscard]] double log_likelihood_ratio(const Evidence& evidence) const;
  [[nodiscard]] PerField<double> field_shares(const Evidence& evidence) const;
  [[nodiscard]] double bias_share(const Evidence& evidence) const;

  PerField<double> field_weights{};
  double bias = 0;
};

}  // namespace junkd
