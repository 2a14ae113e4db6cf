#include "core/model/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace junkd {
namespace {

// A Gaussian prior holds the fit in place while samples are few.
constexpr double usual_field_weight = 1.48;
constexpr double field_weight_precision = 50;
constexpr double usual_bias = 1.25;
constexpr double bias_precision = 0.9;
constexpr double lowest_field_weight = 0.2;

// A few wrong labels would flatten the whole fit, so samples are doubted sooner than lessons are.
constexpr double doubtful_margin = -2.5;

// A hundred good messages lack most kinds of good mail, so a model leans toward ham most when it is just
// ready.
constexpr double deepest_lean = 5;
constexpr double deepest_at = 100;

// Whoever has seen good mail can copy its headers. Together they can buy this much of a margin, and no more.
constexpr std::array unseen_fields = {Field::path, Field::addresses, Field::mailer, Field::headers};
constexpr double worth_of_headers = 0.8;

constexpr int most_sweeps = 50;
constexpr double longest_step = 0.5;
constexpr double converged_step = 1e-3;

// Newton's step for one parameter, of which `input` gives each sample's factor. Keeps `log_odds` up to date.
double step_for(std::span<const Calibration::Sample> samples, std::vector<double>& log_odds,
                double distance_to_mean, double precision, double least, const auto& input) {
  double slope = precision * distance_to_mean;
  double curvature = precision;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double factor = input(samples[i].evidence);
    const double posterior = sigmoid(log_odds[i]);
    slope += samples[i].weight * factor * ((samples[i].label == Label::spam ? 1 : 0) - posterior);
    curvature += samples[i].weight * factor * factor * posterior * (1 - posterior);
  }
  const double step = std::clamp(slope / curvature, std::max(least, -longest_step), longest_step);
  for (std::size_t i = 0; i < samples.size(); ++i) log_odds[i] += step * input(samples[i].evidence);
  return step;
}

}  // namespace

Calibration::Calibration() { field_weights.fill(usual_field_weight); }

Calibration Calibration::fit(std::vector<Sample> samples) {
  PerLabel<double> count;
  PerLabel<double> familiarities;
  for (auto& [evidence, label, weight] : samples) {
    weight *= sigmoid(evidence.margin(label) - doubtful_margin);
    count[label] += weight;
    familiarities[label] += weight * evidence.familiarity;
  }
  Calibration fitted;
  if (count.ham == 0 || count.spam == 0) return fitted;
  // Everything is unfamiliar to a small model, so what counts is how a message compares with the usual.
  const double usual_familiarity = (familiarities.ham / count.ham + familiarities.spam / count.spam) / 2;
  const double expected_weight = usual_field_weight / usual_familiarity;

  std::vector<double> log_odds(samples.size(), std::log(count.spam / count.ham));
  for (std::size_t i = 0; i < samples.size(); ++i)
    log_odds[i] +=
        samples[i].evidence.familiarity * usual_field_weight * samples[i].evidence.margin(Label::spam);
  double moved = 1;
  for (int sweep = 0; sweep < most_sweeps && moved > converged_step; ++sweep) {
    const double shift = step_for(samples, log_odds, usual_bias - fitted.bias, bias_precision, -longest_step,
                                  [](const Evidence& evidence) { return evidence.familiarity; });
    fitted.bias += shift;
    moved = std::abs(shift);
    for (std::size_t field = 0; field < field_count; ++field) {
      double& weight = fitted.field_weights[field];
      const double step = step_for(
          samples, log_odds, expected_weight - weight, field_weight_precision, lowest_field_weight - weight,
          [&](const Evidence& evidence) { return evidence.familiarity * evidence.by_field[field]; });
      weight += step;
      moved = std::max(moved, std::abs(step));
    }
  }
  const double seen = count.ham / deepest_at;
  fitted.bias -= deepest_lean * std::min(std::cbrt(seen), std::pow(seen, -3)) / usual_familiarity;
  return fitted;
}

double Calibration::log_likelihood_ratio(const Evidence& evidence) const {
  const PerField<double> shares = field_shares(evidence);
  return std::accumulate(shares.begin(), shares.end(), bias_share(evidence));
}

PerField<double> Calibration::field_shares(const Evidence& evidence) const {
  PerField<double> shares{};
  for (std::size_t field = 0; field < field_count; ++field)
    shares[field] = evidence.familiarity * field_weights[field] * evidence.by_field[field];
  double vouched = 0;
  for (const Field field : unseen_fields) vouched -= evidence.by_field[static_cast<std::size_t>(field)];
  for (const Field field : unseen_fields)
    shares[static_cast<std::size_t>(field)] *= worth_of_headers / std::max(vouched, worth_of_headers);
  return shares;
}

double Calibration::bias_share(const Evidence& evidence) const {
  return evidence.by_field == PerField<float>{} ? 0 : evidence.familiarity * bias;
}

}  // namespace junkd
