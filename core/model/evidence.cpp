#include "core/model/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace junkd {
namespace {

// docs/model.md gives the formulas that these belong to.
constexpr double smoothing = 0.5 * tally_unit;
constexpr double total_smoothing = 7 * tally_unit;
constexpr double field_scale = 0.55;
constexpr double cost_of_unknown = 1.35;
constexpr double least_familiarity = 0.33;  // all that a sender can gain by making things up

constexpr std::array sender_fields = {Field::path, Field::addresses, Field::mailer, Field::headers,
                                      Field::links};

// How much a field counts before any calibration.
constexpr double emphasis_of(Field field) {
  switch (field) {
    case Field::path:
    case Field::mailer:
    case Field::spelling:
    case Field::words:
    case Field::pairs:
    case Field::fragments:
      return 1.3;
    case Field::addresses:  // these mostly repeat another field, or are the sender's to choose freely
    case Field::headers:
    case Field::links:
    case Field::hidden:
      return 0.7;
    default:
      return 1;
  }
}

// Scales both classes' tallies to the geometric mean of their totals, so one smoothing term fits both.
class Likelihoods {
 public:
  Likelihoods(const Totals& totals, std::size_t field) {
    const auto ham = static_cast<double>(totals.ham[field]);
    const auto spam = static_cast<double>(totals.spam[field]);
    spam_scale_ = std::sqrt((ham + total_smoothing) / (spam + total_smoothing));
    ham_scale_ = 1 / spam_scale_;
    smoothing_ = smoothing * std::sqrt((spam_scale_ + ham_scale_) / 2);
  }

  [[nodiscard]] double of_spam(Tally tally) const { return tally.spam * spam_scale_ + smoothing_; }
  [[nodiscard]] double of_ham(Tally tally) const { return tally.ham * ham_scale_ + smoothing_; }

 private:
  double spam_scale_;
  double ham_scale_;
  double smoothing_;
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

double Evidence::margin(Label label) const {
  return sign_of(label) * std::accumulate(by_field.begin(), by_field.end(), 0.0);
}

Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals) {
  Evidence evidence;
  double unknown = 0;
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t size = features.of(field).size();
    const auto own = tallies.subspan(features.ends[field] - size, size);
    const double sum = sum_of_log_ratios(own, Likelihoods(totals, field));
    const double padded_size = static_cast<double>(size) + 2;
    evidence.by_field[field] = static_cast<float>(emphasis_of(static_cast<Field>(field)) *
                                                  std::tanh(field_scale * sum / std::sqrt(padded_size)));
    if (std::ranges::count(sender_fields, static_cast<Field>(field)) > 0)
      unknown += static_cast<double>(std::ranges::count(own, Tally{})) / padded_size;
  }
  evidence.familiarity =
      static_cast<float>(std::max(least_familiarity, 1 - cost_of_unknown * unknown / sender_fields.size()));
  return evidence;
}

double token_evidence(Tally tally, const Totals& totals, std::size_t field) {
  return sum_of_log_ratios({&tally, 1}, Likelihoods(totals, field));
}

}  // namespace junkd
