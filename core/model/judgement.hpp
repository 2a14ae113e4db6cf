#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/features/features.hpp"

namespace junkd {

enum class Label : std::uint8_t { ham, spam };
enum class Verdict : std::uint8_t { ham, unsure, spam, not_ready, error };
enum class LessonOutcome : std::uint8_t {
  learnt,
  relabelled,
  reinforced,
  already_known,
  forgotten,
  not_known
};

constexpr std::array<std::string_view, 6> outcome_names = {"learnt",        "relabelled", "reinforced",
                                                           "already-known", "forgotten",  "not-known"};
constexpr std::array<std::string_view, 5> verdict_names = {"ham", "unsure", "spam", "not-ready", "error"};

constexpr std::string_view name_of(Label label) { return label == Label::spam ? "spam" : "ham"; }
constexpr std::string_view name_of(Verdict verdict) {
  return verdict_names[static_cast<std::size_t>(verdict)];
}
constexpr std::string_view name_of(LessonOutcome outcome) {
  return outcome_names[static_cast<std::size_t>(outcome)];
}

inline double sigmoid(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
inline double logit(double probability) { return std::log(probability / (1 - probability)); }

// What junkd thinks of one message. Logarithms are natural, and positive means spam.
struct Judgement {
  Verdict verdict = Verdict::error;
  double prior_log_odds = 0;
  double log_likelihood_ratio = 0;
  std::string reason;  // for not_ready and error: what is lacking or wrong, as one line

  [[nodiscard]] double log_odds() const { return prior_log_odds + log_likelihood_ratio; }
  [[nodiscard]] double posterior() const { return sigmoid(log_odds()); }
};

// A token's share of the log likelihood ratio.
struct Clue {
  std::string token;  // valid UTF-8, taken from the mail
  Field field = Field::words;
  double weight = 0;
};

// A judgement taken apart: `by_field` and `by_correction` add up to its log likelihood ratio.
struct Explanation {
  Judgement judgement;
  PerField<double> by_field{};
  double by_correction = 0;    // what it takes to follow feedback on this message or a near copy
  std::vector<Clue> for_spam;  // strongest first
  std::vector<Clue> for_ham;
};

// The log likelihood ratio that a lesson gets from the other lessons.
struct ScoredLesson {
  Label label = Label::ham;
  double log_likelihood_ratio = 0;
};

}  // namespace junkd
