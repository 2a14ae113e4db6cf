#include "core/evaluation/online_trial.hpp"

namespace junkd {
namespace {

// Mail has no clock here, so it comes at the pace of a small site.
constexpr std::chrono::minutes time_between_messages{7};

// A refit after each message would take quadratic time.
constexpr std::size_t fitted_per_unfitted = 8;

}  // namespace

OnlineTrial::OnlineTrial(const Options& options) : options_(options) {}

std::optional<Trial> OnlineTrial::play(const MessageId& id, std::shared_ptr<const Features> features,
                                       Label label) {
  const Time now = Time{} + played_ * time_between_messages;
  Policy policy = options_.policy;
  policy.prior = options_.fixed_prior.value_or(traffic_.prior(policy.threshold));
  learner_.set_rules(policy, options_.limits);
  const Judgement judgement = learner_.judge(*features, site_scope);
  traffic_.observe(judgement, now);

  const bool warming_up = played_++ < options_.warmup;
  const bool training = warming_up || !options_.errors_only;
  const bool mistaken = (judgement.posterior() >= policy.threshold) != (label == Label::spam);
  if (training || mistaken) {
    const Time at = learner_.next_moment(now);
    learner_.teach({.message = id},
                   {.label = label, .training = training, .batch = at.time_since_epoch().count(), .at = at},
                   std::move(features));
    learner_.commit();
  }
  const FitRules rules{.most_counts = options_.limits.most_counts()};
  const bool due = !training || played_ == options_.warmup ||
                   ledger_.tail_size() * (fitted_per_unfitted + 1) > ledger_.book().standing();
  if (due && ledger_.is_stale(rules)) ledger_.install(*refit(ledger_.begin_refit(rules), archive_), archive_);

  if (warming_up) return std::nullopt;
  return Trial{label, judgement.log_odds(), judgement.log_likelihood_ratio};
}

}  // namespace junkd
