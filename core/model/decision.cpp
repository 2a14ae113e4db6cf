#include "core/model/decision.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace junkd {

std::string what_is_lacking(const LessonCounts& lessons, const LessonCounts& needed) {
  std::string lacking;
  for (const Label label : {Label::spam, Label::ham}) {
    if (lessons[label] >= needed[label]) continue;
    lacking += fmt::format("{} {} more {}", lacking.empty() ? "needs" : " and",
                           needed[label] - lessons[label], name_of(label));
  }
  return lacking;
}

Verdict verdict_at(double log_odds, const Policy& policy) {
  const double posterior = sigmoid(log_odds);
  if (posterior >= policy.threshold) return Verdict::spam;
  return posterior >= policy.unsure_threshold ? Verdict::unsure : Verdict::ham;
}

Judgement judge(const Features& features, const Lookup& lookup, const Policy& policy) {
  constexpr double clear_margin = 1;  // both in log odds
  constexpr double overwhelming_ratio = 7;
  const Evidence evidence = weigh(features, lookup.tallies, lookup.totals);
  Judgement judgement{.prior_log_odds = logit(policy.prior),
                      .log_likelihood_ratio = lookup.calibration.log_likelihood_ratio(evidence),
                      .reason = what_is_lacking(lookup.lessons, policy.min_lessons)};
  // One rescued spam must not let its whole campaign through.
  if (lookup.precedent &&
      (lookup.precedent->label == Label::spam || lookup.precedent->min_hash == lookup.min_hash ||
       judgement.log_likelihood_ratio < overwhelming_ratio)) {
    const double sign = sign_of(lookup.precedent->label);
    const double boundary = sign > 0 ? policy.threshold : std::min(policy.threshold, policy.unsure_threshold);
    judgement.log_likelihood_ratio +=
        sign * std::max(0.0, clear_margin - sign * (judgement.log_odds() - logit(boundary)));
  }
  judgement.verdict =
      judgement.reason.empty() ? verdict_at(judgement.log_odds(), policy) : Verdict::not_ready;
  return judgement;
}

}  // namespace junkd
