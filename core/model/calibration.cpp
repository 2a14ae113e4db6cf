#include "core/model/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace junkd {
namespace {

constexpr std::size_t parameter_count = field_count + 1;  // the bias comes last
using Vector = std::array<double, parameter_count>;
using Matrix = std::array<Vector, parameter_count>;

// A Gaussian prior holds the fit in place while samples are few.
constexpr double usual_field_weight = 1.4;
constexpr double field_weight_precision = 18;
constexpr double usual_bias = 1.3;
constexpr double bias_precision = 0.4;
constexpr double lowest_field_weight = 0.2;

// A few wrong labels would flatten the whole fit, so samples are doubted sooner than lessons are.
constexpr double doubtful_margin = -3.3;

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

using Sample = Calibration::Sample;

// Where the classes lie far apart, the samples cannot tell whose the ground between them is. One imagined
// good message, with half the evidence of the mean spam, claims it for the kinds that have not been seen yet.
Sample unseen_good_mail(std::span<const Sample> samples, double spam, double familiarity) {
  Sample imagined{{.familiarity = static_cast<float>(familiarity)}, Label::ham};
  for (const auto& [evidence, label, weight] : samples) {
    for (std::size_t field = 0; field < field_count && label == Label::spam; ++field)
      imagined.evidence.by_field[field] += static_cast<float>(weight * evidence.by_field[field] / spam / 2);
  }
  return imagined;
}

// The slope and curvature of the log posterior of the parameters.
struct NewtonSystem {
  Vector slope{};
  Matrix curvature{};

  void add_sample(const Sample& sample, double log_odds) {
    const auto& [evidence, label, weight] = sample;
    Vector input{};
    for (std::size_t field = 0; field < field_count; ++field)
      input[field] = evidence.familiarity * evidence.by_field[field];
    input.back() = evidence.familiarity;
    const double posterior = sigmoid(log_odds);
    const double error = weight * ((label == Label::spam ? 1 : 0) - posterior);
    for (std::size_t row = 0; row < parameter_count; ++row) {
      slope[row] += error * input[row];
      const double bend = weight * posterior * (1 - posterior) * input[row];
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
  const double sample_log_odds = std::log(count.spam / count.ham);
  // Everything is unfamiliar to a small model, so what counts is how a message compares with the usual.
  const double usual_familiarity = (familiarities.ham / count.ham + familiarities.spam / count.spam) / 2;
  const double expected_weight = usual_field_weight / usual_familiarity;
  samples.push_back(unseen_good_mail(samples, count.spam, usual_familiarity));

  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    NewtonSystem system;
    for (const Sample& sample : samples)
      system.add_sample(sample, sample_log_odds + fitted.log_likelihood_ratio(sample.evidence));
    system.add_prior(field_count, usual_bias - fitted.bias, bias_precision);
    for (std::size_t field = 0; field < field_count; ++field) {
      const double weight = fitted.field_weights[field];
      system.add_prior(field, expected_weight - weight, field_weight_precision);
      // A weight that presses against its floor is pinned there, so that the others can settle.
      if (weight <= lowest_field_weight && system.slope[field] < 0) system.add_prior(field, 0, 1e12);
    }

    const Vector step = solve(system.curvature, system.slope);
    const double length = std::abs(std::ranges::max(step, {}, [](double part) { return std::abs(part); }));
    const double damping = longest_step / std::max(length, longest_step);
    for (std::size_t field = 0; field < field_count; ++field) {
      double& weight = fitted.field_weights[field];
      weight = std::max(lowest_field_weight, weight + damping * step[field]);
    }
    fitted.bias += damping * step.back();
    if (length < converged_step) break;
  }
  return fitted;
}

double Calibration::log_likelihood_ratio(const Evidence& evidence) const {
  double sum = bias_share(evidence);
  for (std::size_t field = 0; field < field_count; ++field) sum += field_share(evidence, field);
  return sum;
}

double Calibration::field_share(const Evidence& evidence, std::size_t field) const {
  return evidence.familiarity * field_weights[field] * evidence.by_field[field];
}

double Calibration::bias_share(const Evidence& evidence) const {
  return evidence.by_field == PerField<float>{} ? 0 : evidence.familiarity * bias;
}

}  // namespace junkd
