#include "core/model/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace junkd {
namespace {

constexpr std::size_t parameter_count = field_count + 1;  // the bias comes last
using Vector = std::array<double, parameter_count>;
using Matrix = std::array<Vector, parameter_count>;

// A Gaussian prior holds the fit in place while samples are few.
constexpr double usual_field_weight = 1;
constexpr double field_weight_precision = 4;
constexpr double bias_precision = 3;
constexpr double lowest_field_weight = 0.2;

// The first lessons of a class were weighed by a model that had not met it, unlike any that judges mail.
constexpr std::size_t unrepresentative_samples = 6;

constexpr int most_iterations = 25;
constexpr double longest_step = 0.5;
constexpr double converged_step = 1e-3;

// Solves a symmetric positive definite system, given by its upper triangle.
Vector solve(Matrix matrix, Vector right) {
  for (std::size_t pivot = 0; pivot < parameter_count; ++pivot) {
    for (std::size_t row = pivot + 1; row < parameter_count; ++row) {
      const double factor = matrix[pivot][row] / matrix[pivot][pivot];
      for (std::size_t column = row; column < parameter_count; ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t row = parameter_count; row-- > 0;) {
    for (std::size_t column = row + 1; column < parameter_count; ++column) {
      right[row] -= matrix[row][column] * right[column];
    }
    right[row] /= matrix[row][row];
  }
  return right;
}

// The share of labels that are simply wrong, judged by how many contradict overwhelming evidence.
double wrong_label_rate(const Calibration::Samples& samples) {
  constexpr double overwhelming_margin = 3;
  constexpr double honest_surprises = 2;
  constexpr double weight_of_trust = 300;  // in samples
  double overwhelming = 0;
  double contradicted = 0;
  for (const Label label : both_labels) {
    for (const Evidence& evidence : samples[label]) {
      const double margin = evidence.margin(label);
      overwhelming += std::abs(margin) > overwhelming_margin ? 1 : 0;
      contradicted += margin < -overwhelming_margin ? 1 : 0;
    }
  }
  return std::clamp((contradicted - honest_surprises) / (overwhelming + weight_of_trust), 1e-9, 0.2);
}

// Few samples of good mail lack the rare kinds that look like spam. So a model leans toward ham from about
// when it is ready until it has seen more.
double beginners_caution(const Calibration::Samples& samples) {
  constexpr double deepest = 1.2;  // in log odds
  constexpr double deepest_at = 100;
  constexpr double gone_at = 300;
  constexpr double steepness =
      32;  // until it is nearly ready nothing is tagged, so caution would only mislead
  const auto ham = static_cast<double>(samples.ham.size());
  const double readiness = std::min({ham, static_cast<double>(samples.spam.size()), deepest_at}) / deepest_at;
  return deepest * std::pow(readiness, steepness) *
         std::clamp((gone_at - ham) / (gone_at - deepest_at), 0.0, 1.0);
}

// The slope and curvature of the log posterior of the parameters.
struct NewtonSystem {
  double label_log_odds = 0;  // that a label is right
  Vector slope{};
  Matrix curvature{};

  void add_sample(const Evidence& evidence, Label label, double log_odds) {
    constexpr double beyond_doubt = 10;
    if (sign_of(label) * log_odds > beyond_doubt) return;
    Vector input{};
    std::ranges::copy(evidence.by_field, input.begin());
    input.back() = evidence.familiarity;
    const double posterior = sigmoid(log_odds);
    // The target is the chance of spam given the label too: an EM step for labels flipped at random.
    const double target = sigmoid(log_odds + sign_of(label) * label_log_odds);
    const double error = target - posterior;
    for (std::size_t row = 0; row < parameter_count; ++row) {
      slope[row] += error * input[row];
      const double bend = posterior * (1 - posterior) * input[row];
      for (std::size_t column = row; column < parameter_count; ++column)
        curvature[row][column] += bend * input[column];
    }
  }

  void add_prior(std::size_t parameter, double distance_to_mean, double precision) {
    slope[parameter] += precision * distance_to_mean;
    curvature[parameter][parameter] += precision;
  }
};

}  // namespace

Calibration::Calibration() { field_weights_.fill(usual_field_weight); }

Calibration Calibration::fit(const Samples& all) {
  Samples samples;
  for (const Label label : both_labels) {
    samples[label] = all[label].subspan(std::min(unrepresentative_samples, all[label].size()));
  }
  Calibration fitted;
  if (samples.ham.empty() || samples.spam.empty()) return fitted;
  const double sample_log_odds =
      std::log(static_cast<double>(samples.spam.size()) / static_cast<double>(samples.ham.size()));

  const double label_log_odds = -logit(wrong_label_rate(samples));

  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    NewtonSystem system{label_log_odds};
    for (const Label label : both_labels) {
      for (const Evidence& evidence : samples[label]) {
        system.add_sample(evidence, label, sample_log_odds + fitted.log_likelihood_ratio(evidence));
      }
    }
    system.add_prior(field_count, -fitted.bias_, bias_precision);
    for (std::size_t field = 0; field < field_count; ++field) {
      const double weight = fitted.field_weights_[field];
      system.add_prior(field, usual_field_weight - weight, field_weight_precision);
      // A weight that presses against its floor is pinned there, so that the others can settle.
      if (weight <= lowest_field_weight && system.slope[field] < 0) system.add_prior(field, 0, 1e12);
    }

    const Vector step = solve(system.curvature, system.slope);
    const double length = std::abs(std::ranges::max(step, {}, [](double part) { return std::abs(part); }));
    const double damping = longest_step / std::max(length, longest_step);
    for (std::size_t field = 0; field < field_count; ++field) {
      double& weight = fitted.field_weights_[field];
      weight = std::max(lowest_field_weight, weight + damping * step[field]);
    }
    fitted.bias_ += damping * step.back();
    if (length < converged_step) break;
  }
  fitted.bias_ -= beginners_caution(all);
  return fitted;
}

double Calibration::log_likelihood_ratio(const Evidence& evidence) const {
  double sum = bias_share(evidence);
  for (std::size_t field = 0; field < field_count; ++field) sum += field_share(evidence, field);
  return sum;
}

double Calibration::field_share(const Evidence& evidence, std::size_t field) const {
  return field_weights_[field] * evidence.by_field[field];
}

double Calibration::bias_share(const Evidence& evidence) const { return bias_ * evidence.familiarity; }

}  // namespace junkd
