#include "daemon/service/live_state.hpp"

namespace junkd {

std::string View::user_for(std::string_view address) const {
  return users->user_for(address, [&](std::string_view user) { return model && model->knows_user(user); });
}

LiveState::LiveState(Settings settings) { set_settings(std::move(settings)); }

std::shared_ptr<const View> LiveState::view() const {
  const std::lock_guard lock(mutex_);
  return view_;
}

void LiveState::edit(const std::function<void(View&)>& change) {
  const std::lock_guard one_at_a_time(editing_);
  // It may hold the last reference to a large model, which is then freed outside the lock that scans take.
  const std::shared_ptr<const View> old = view();
  auto edited = std::make_shared<View>(*old);
  change(*edited);
  if (edited->settings != old->settings || edited->hash_seed != old->hash_seed) {
    edited->reader = std::make_shared<FeatureReader>(reader_for(*edited->settings, edited->hash_seed));
  }
  const std::lock_guard lock(mutex_);
  view_ = std::move(edited);
}

void LiveState::set_settings(Settings settings) {
  const auto users = std::make_shared<const UserMap>(settings.alias_files);
  const auto shared = std::make_shared<const Settings>(std::move(settings));
  edit([&](View& view) {
    view.settings = shared;
    view.users = users;
  });
}

Policy LiveState::policy(const Settings& settings) const { return policy_for(settings, traffic()); }

TrafficPrior LiveState::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

void LiveState::set_traffic(const TrafficPrior& traffic) {
  const std::lock_guard lock(mutex_);
  traffic_ = traffic;
}

void LiveState::observe(const Judgement& judgement) {
  const Time now = time_now();
  const std::lock_guard lock(mutex_);
  traffic_.observe(judgement, now);
}

FeatureReader reader_for(const Settings& settings, std::uint64_t hash_seed) {
  return FeatureReader(
      {hash_seed,
       {settings.flag_header, settings.verdict_header, settings.status_header, settings.level_header},
       settings.subject_tag});
}

Policy policy_for(const Settings& settings, const TrafficPrior& traffic) {
  return {settings.prior.value_or(traffic.prior(settings.threshold)),
          settings.threshold,
          settings.unsure_threshold,
          {.ham = settings.min_lessons, .spam = settings.min_spam_lessons}};
}

FitRules fit_rules_for(const Settings& settings) {
  FitRules rules{.most_counts = size_limits_for(settings).most_counts()};
  for (const std::string& trusted : settings.trusted_users)
    rules.trusted_users.push_back(user_named(trusted));
  return rules;
}

SizeLimits size_limits_for(const Settings& settings) {
  return {settings.max_lessons, settings.max_model_mb * 1'000'000};
}

}  // namespace junkd
