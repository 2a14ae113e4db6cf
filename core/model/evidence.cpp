#include "core/model/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace junkd {
namespace {

// docs/model.md gives the formulas that these belong to.
constexpr double smoothing = tally_unit;
constexpr double total_smoothing = 10 * tally_unit;
constexpr double smallest_class_share = 0.04;
constexpr double field_scale = 0.36;
constexpr double field_cap = 1;
constexpr double spam_emphasis =
    1.1;  // a sender can fake signs of good mail more easily than hide those of spam
constexpr double half_familiar_features = 5;

constexpr double wanted_margin = 3;
constexpr double wanted_field_margin = 0.6;
constexpr double weakest_lesson = 0.08;
constexpr double doubtful_margin = -1.5;
constexpr double deepest_doubt = 0.8;
constexpr double half_mature_words = 2000 * tally_unit;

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
    // A handful of lessons must not speak for a whole class, however few it has.
    const double extra = total_smoothing + smallest_class_share * (ham + spam);
    spam_scale_ = std::sqrt((ham + extra) / (spam + extra));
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

std::uint16_t field_weight(double strength, std::size_t size) {
  // A long text would otherwise outweigh many short ones.
  const double length_factor = std::sqrt(std::sqrt(100 / (static_cast<double>(size) + 10)));
  const double weight = std::round(strength * length_factor * tally_unit);
  return static_cast<std::uint16_t>(std::min<double>(weight, std::numeric_limits<std::uint16_t>::max()));
}

// Near 1, unless a model that knows both classes well is sure that the label is wrong.
double trust_in_label(double margin, const Totals& totals) {
  constexpr auto words = static_cast<std::size_t>(Field::words);
  const double known =
      static_cast<double>(std::min(totals.ham[words], totals.spam[words])) / half_mature_words;
  const double maturity = known * known / (known * known + 1);
  return 1 - deepest_doubt * maturity * sigmoid(doubtful_margin - margin);
}

}  // namespace

double Evidence::margin(Label label) const {
  return sign_of(label) * std::accumulate(by_field.begin(), by_field.end(), 0.0);
}

Evidence weigh(const Features& features, std::span<const Tally> tallies, const Totals& totals) {
  Evidence evidence;
  for (std::size_t field = 0; field < field_count; ++field) {
    const std::size_t size = features.of(field).size();
    const double sum =
        sum_of_log_ratios(tallies.subspan(features.ends[field] - size, size), Likelihoods(totals, field));
    const double scaled = field_scale * sum / std::sqrt(static_cast<double>(size) + 2);
    const double emphasis =
        emphasis_of(static_cast<Field>(field)) * (sum > 0 ? spam_emphasis : 1 / spam_emphasis);
    evidence.by_field[field] = static_cast<float>(emphasis * field_cap * std::tanh(scaled / field_cap));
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
  const double strength = sigmoid(wanted_margin - before.margin(label));
  return strength < weakest_lesson ? 0 : strength;
}

Weights training_weights(const Evidence& before, Label label, const Features& features,
                         const Totals& totals) {
  const double strength = lesson_strength(before, label) * trust_in_label(before.margin(label), totals);
  Weights weights{};
  for (std::size_t field = 0; field < field_count; ++field) {
    // Each field learns most where it was wrong itself, and so becomes a good judge alone.
    const double need = 2 * sigmoid(1.5 * (wanted_field_margin - sign_of(label) * before.by_field[field]));
    weights[field] = field_weight(strength * need, features.of(field).size());
  }
  return weights;
}

Weights lesson_weights(double strength, const Features& features) {
  Weights weights{};
  for (std::size_t field = 0; field < field_count; ++field) {
    weights[field] = field_weight(strength, features.of(field).size());
  }
  return weights;
}

}  // namespace junkd
