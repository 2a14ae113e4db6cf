#include "core/model/traffic_prior.hpp"

#include <algorithm>
#include <utility>

namespace junkd {
namespace {

constexpr std::uint64_t fewest_messages_per_step = 10;
constexpr std::uint64_t remembered_steps = 72;
constexpr double longest_step = 0.2;  // in log odds
constexpr double lowest_prior = 0.01;
constexpr double highest_prior = 0.75;
constexpr double likelihood_ratio_always_needed = 3;

}  // namespace

void TrafficPrior::observe(const Judgement& judgement, Time now) {
  ++scanned;
  if (judgement.verdict == Verdict::error) return;
  if (pending == 0 || now < pending_since) pending_since = now;
  pending_sum += judgement.posterior();
  if (++pending < fewest_messages_per_step || now - pending_since < std::chrono::hours(1)) return;

  const double mean = std::exchange(pending_sum, 0) / static_cast<double>(std::exchange(pending, 0));
  const double aim = share + (mean - share) / static_cast<double>(std::min(++steps + 2, remembered_steps));
  const double step = std::clamp(logit(aim) - logit(share), -longest_step, longest_step);
  share = std::clamp(sigmoid(logit(share) + step), lowest_prior, highest_prior);
}

double TrafficPrior::prior(double threshold) const {
  return std::min(share, sigmoid(logit(threshold) - std::log(likelihood_ratio_always_needed)));
}

}  // namespace junkd
