#pragma once

#include <cstdint>
#include <span>

#include "core/features/features.hpp"
#include "core/model/count_table.hpp"

// The multinomial naive Bayes model's formulas: from tallies to evidence, and from evidence to the weight
// of a lesson. docs/model.md derives them.
namespace junkd {

// Tallies are integers, so that sums are exact in any order. This is the tally of one ordinary sighting.
constexpr double tally_unit = 256;

// The sum of all tallies, for each class and field.
using Totals = PerLabel<PerField<std::uint64_t>>;

// What a lesson adds to the tally of each of its features.
using Weights = PerField<std::uint16_t>;

// What the counts say about one message, before calibration. Positive means spam.
struct Evidence {
  PerField<float> by_field{};
  float familiarity = 0;  // 0 if no feature is known, and near 1 if many are

  // How strongly the fields together agree with `label`.
  [[nodiscard]] double margin(Label label) const;
  bool operator==(const Evidence&) const = default;
};

// `tallies` holds one element for each of `features.hashes`.
Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals);

// The log likelihood ratio of a single feature of `field`; 0 if it is unknown.
double token_evidence(Tally tally, const Totals& totals, std::size_t field);

// How much a message has to teach: about 1 if it is news, and 0 if the model knows its kind well.
double lesson_strength(const Evidence& before, Label label);

// The weights of sorted mail, whose label may now and then be wrong. `totals` are those that gave `before`.
Weights training_weights(const Evidence& before, Label label, const Features& features, const Totals& totals);

// The weights of a correction, whose label is believed.
Weights lesson_weights(double strength, const Features& features);

}  // namespace junkd
