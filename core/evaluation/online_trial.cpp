#include "core/evaluation/online_trial.hpp"

namespace junkd {

OnlineTrial::OnlineTrial(const Options& options) : options_(options) {}

std::optional<Trial> OnlineTrial::play(const MessageId& id, std::shared_ptr<const Features> features,
                                       Label label) {
  Policy policy = options_.policy;
  policy.prior = options_.fixed_prior.value_or(traffic_.prior(policy.threshold));
  const Judgement judgement =
      judge(*features, ledger_.model().look_up(*features, site_scope, policy.min_lessons), policy);
  traffic_.observe(judgement);

  const bool warming_up = played_++ < options_.warmup;
  const bool training = warming_up || !options_.errors_only;
  const bool mistaken = (judgement.posterior() >= policy.threshold) != (label == Label::spam);
  learner_.set_rules(policy, options_.limits);
  if (training || mistaken) {
    const Time at = learner_.next_moment({});
    learner_.teach({.message = id},
                   {.label = label, .training = training, .batch = at.time_since_epoch().count(), .at = at},
                   std::move(features));
  }
  if (played_ == options_.warmup) learner_.finish_batch(site_scope);
  learner_.expire(options_.limits.lessons);
  learner_.settle();
  learner_.commit();

  if (warming_up) return std::nullopt;
  return Trial{label, judgement.log_odds(), judgement.log_likelihood_ratio};
}

}  // namespace junkd
