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

// What one field says, from -1 to 1, and which of its features say it.
struct Testimony {
  std::size_t begin = 0;
  std::size_t end = 0;
  double strength = 0;
};

// Text counts by the worst of its openings, less what later text can buy, if that is worse than the whole.
// Features after a doubt_mark() count only if they make the field look more like spam.
// For both, `tallies` holds one element for each of `features.hashes`.
Testimony weigh_field(const Features& features, std::span<const Tally> tallies, const Totals& totals,
                      std::size_t field);
Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals);

// The log likelihood ratio of a single feature of `field`; 0 if it is unknown.
double token_evidence(Tally tally, const Totals& totals, std::size_t field);

}  // namespace junkd
