#include "core/model/traffic_prior.hpp"

#include <algorithm>
#include <utility>

namespace junkd {
namespace {

// The share moves in steps, so that a message keeps its score between one look and the next.
constexpr std::uint64_t messages_per_step = 200;
constexpr std::uint64_t messages_per_early_step = 50;
constexpr double weight_of_first_guess = 50;  // in messages
constexpr double memory = 2000;               // likewise
constexpr double lowest_prior = 0.01;
constexpr double highest_prior = 0.75;
constexpr double highest_early_prior = 0.6;
constexpr double likelihood_ratio_always_needed = 3;

}  // namespace

void TrafficPrior::observe(const Judgement& judgement) {
  ++scanned;
  if (judgement.verdict == Verdict::error || (judgement.verdict == Verdict::not_ready && judged > 0)) return;
  if (judgement.verdict == Verdict::not_ready) {
    // A rough first guess, quick to follow and soon outweighed once the model is ready.
    pending_sum += judgement.posterior();
    if (scanned % messages_per_early_step != 0) return;
    const double mean = std::exchange(pending_sum, 0) / messages_per_early_step;
    share = std::min((share + mean) / 2, highest_early_prior);
    return;
  }
  if (judged == 0) pending_sum = 0;
  pending_sum += judgement.posterior();
  if (++judged % messages_per_step != 0) return;
  const double remembered = std::min(static_cast<double>(judged) + weight_of_first_guess, memory);
  share += (pending_sum - messages_per_step * share) / remembered;
  pending_sum = 0;
}

double TrafficPrior::prior(double threshold) const {
  const double ceiling = sigmoid(logit(threshold) - std::log(likelihood_ratio_always_needed));
  return std::min(std::clamp(share, lowest_prior, highest_prior), ceiling);
}

}  // namespace junkd
