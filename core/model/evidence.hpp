#pragma once

#include <cstdint>
#include <span>

#include "core/features/features.hpp"
#include "core/model/count_table.hpp"

// The multinomial naive Bayes model's formulas: from tallies to evidence. docs/model.md derives them.
namespace junkd {

// Tallies are integers, so that sums are exact in any order. This is the tally of one ordinary sighting.
constexpr double tally_unit = 256;

// The sum of all tallies, for each class and field.
using Totals = PerLabel<PerField<std::uint64_t>>;

// What a lesson adds to the tally of each of its features.
using Weight = std::uint16_t;

// What the counts say about one message, before calibration. Positive means spam.
struct Evidence {
  PerField<float> by_field{};
  float familiarity = 1;  // how far it can be relied on: lower for a sender unlike any in the lessons

  // How strongly the fields together agree with `label`.
  [[nodiscard]] double margin(Label label) const;
};

// `tallies` holds one element for each of `features.hashes`.
Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals);

// The log likelihood ratio of a single feature of `field`; 0 if it is unknown.
double token_evidence(Tally tally, const Totals& totals, std::size_t field);

}  // namespace junkd
