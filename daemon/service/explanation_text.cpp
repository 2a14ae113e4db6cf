#include "daemon/service/explanation_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/ascii.hpp"

namespace junkd {
namespace {

std::string render(std::string_view title, const std::vector<Clue>& clues) {
  if (clues.empty()) return {};
  std::string text = fmt::format("{}:\n", title);
  for (const Clue& clue : clues) {
    text += fmt::format("  {:+7.3f}  {:<10} {}\n", clue.weight,
                        field_names[static_cast<std::size_t>(clue.field)], ascii::printable(clue.token));
  }
  return text;
}

}  // namespace

std::string posterior_text(double posterior) {
  constexpr double steps = 10'000;
  constexpr double representation_error = 1e-9;
  return fmt::format("{:.4f}", std::floor(posterior * steps + representation_error) / steps);
}

std::string render(const Explanation& explanation) {
  const Judgement& judgement = explanation.judgement;
  std::string text = fmt::format("Verdict: {}", name_of(judgement.verdict));
  if (!judgement.reason.empty()) text += fmt::format(" ({})", ascii::printable(judgement.reason));
  text += "\nLog odds, where plus means spam:\n";
  text += fmt::format("  {:+7.3f}  prior, {:.1f}% of mail being spam\n", judgement.prior_log_odds,
                      100 * sigmoid(judgement.prior_log_odds));
  for (std::size_t field = 0; field < field_count; ++field) {
    text += fmt::format("  {:+7.3f}  {}\n", explanation.by_field[field], field_names[field]);
  }
  if (explanation.by_correction != 0) {
    text += fmt::format("  {:+7.3f}  correction: feedback on this message or a near copy\n",
                        explanation.by_correction);
  }
  text += fmt::format("  {:+7.3f}  in all: posterior {}\n", judgement.log_odds(),
                      posterior_text(judgement.posterior()));
  return text + render("Strongest for spam", explanation.for_spam) +
         render("Strongest for ham", explanation.for_ham);
}

}  // namespace junkd
