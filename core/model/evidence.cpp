#include "core/model/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace junkd {
namespace {

constexpr double smoothing = 0.5 * tally_unit;
constexpr double total_smoothing = 10 * tally_unit;
constexpr double field_scale = 0.25;
constexpr double field_cap = 3;
constexpr double wanted_margin = 3;
constexpr double weakest_lesson = 0.05;
constexpr double half_familiar_features = 5;

// Scales both classes' tallies to the geometric mean of their totals, so one smoothing term fits both.
class Likelihoods {
 public:
  Likelihoods(const Totals& totals, std::size_t field)
      : spam_scale_(std::sqrt((static_cast<double>(totals.ham[field]) + total_smoothing) /
                              (static_cast<double>(totals.spam[field]) + total_smoothing))),
        ham_scale_(1 / spam_scale_) {}

  [[nodiscard]] double of_spam(Tally tally) const { return tally.spam * spam_scale_ + smoothing; }
  [[nodiscard]] double of_ham(Tally tally) const { return tally.ham * ham_scale_ + smoothing; }

 private:
  double spam_scale_;
  double ham_scale_;
};

double sum_of_log_ratios(std::span<const Tally> tallies, const Likelihoods& likelihoods) {
  // One logarithm serves a run of factors. Each is under 2^50, so a run cannot overflow.
  constexpr std::size_t run_length = 16;
  double sum = 0;
  for (std::size_t start = 0; start < tallies.size(); start += run_length) {
    double spam = 1;
    double ham = 1;
    for (const Tally tally : tallies.subspan(start, std::min(run_length, tallies.size() - start))) {
      spam *= likelihoods.of_spam(tally);
      ham *= likelihoods.of_ham(tally);
    }
    sum += std::log(spam / ham);
  }
  return sum;
}

}  // namespace

Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals) {
  Evidence evidence;
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t size = features.of(field).size();
    const double sum =
        sum_of_log_ratios(tallies.subspan(features.ends[field] - size, size), Likelihoods(totals, field));
    const double scaled = field_scale * sum / std::sqrt(static_cast<double>(size) + 5);
    evidence.by_field[field] = static_cast<float>(field_cap * std::tanh(scaled / field_cap));
  }
  const auto known =
      static_cast<double>(std::ranges::count_if(tallies, [](Tally t) { return t != Tally{}; }));
  evidence.familiarity = static_cast<float>(known / (known + half_familiar_features));
  return evidence;
}

double token_evidence(Tally tally, const Totals& totals, std::size_t field) {
  return sum_of_log_ratios({&tally, 1}, Likelihoods(totals, field));
}

double lesson_strength(const Evidence& before, Label label) {
  const double margin = sign_of(label) * std::accumulate(before.by_field.begin(), before.by_field.end(), 0.0);
  const double strength = sigmoid(wanted_margin - margin);
  return strength < weakest_lesson ? 0 : strength;
}

Weights lesson_weights(double strength, const Features& features) {
  Weights weights{};
  for (std::size_t field = 0; field < field_count; ++field) {
    // A long text would otherwise outweigh many short ones.
    const double length_factor = std::pow(100 / (static_cast<double>(features.of(field).size()) + 10), 0.25);
    const double weight = std::round(strength * length_factor * tally_unit);
    weights[field] =
        static_cast<std::uint16_t>(std::min<double>(weight, std::numeric_limits<std::uint16_t>::max()));
  }
  return weights;
}

}  // namespace junkd
