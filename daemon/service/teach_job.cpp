#include "daemon/service/teach_job.hpp"

#include <algorithm>

#include "daemon/net/parallel.hpp"

namespace junkd {

void TeachJob::read(const View& view) {
  check_user_name(request_.user);
  request_.user = user_named(request_.user);
  hash_seed_ = view.hash_seed;
  read_messages(*view.reader);
}

void TeachJob::read_messages(const FeatureReader& reader) {
  readings_.resize(request_.items.size());
  for_each_in_parallel(readings_.size(), [&](std::size_t i) {
    const std::string& message = request_.items[i].message;
    readings_[i] = {reader.identify(message), std::make_shared<const Features>(reader.read(message))};
  });
}

void TeachJob::learn(OpenModel& model, const LiveState& live) {
  const std::shared_ptr<const View> view = live.view();
  const Settings& settings = *view->settings;
  // A restore, or joining a cluster, may have brought another seed since the messages were read.
  if (model.store.hash_seed() != hash_seed_) read_messages(reader_for(settings, model.store.hash_seed()));

  const std::string& user = request_.user;
  const bool for_site = is_trusted(user, settings);
  Learner& learner = model.learner;
  const Policy policy = live.policy(settings);
  const auto judge_now = [&](const Features& features) {
    learner.settle();
    return judge(features, model.ledger->model().look_up(features, user, policy.min_lessons), policy);
  };

  const Time now = time_now();
  report.batch = request_.batch != 0 ? request_.batch : learner.next_moment(now).time_since_epoch().count();
  report.items.resize(readings_.size());
  for (std::size_t i = 0; i < readings_.size(); ++i) {
    const auto& [id, features] = readings_[i];
    const std::optional<Label> label = request_.items[i].label;
    const Time at = request_.given_at ? std::min(*request_.given_at, now) : learner.next_moment(now);
    TeachReport::Item& item = report.items[i];
    if (!request_.training) item.before = judge_now(*features);
    item.outcome =
        label ? learner.teach({user, id},
                              {*label, request_.training, for_site, request_.source, report.batch, at},
                              features)
              : learner.forget({user, id}, at);
    const bool ends_long_batch =
        i + 1 == readings_.size() && !request_.more_follows && (i > 0 || request_.batch != 0);
    if (ends_long_batch && label) learner.finish_batch(for_site ? site_scope : user);
    if (!request_.training) item.after = judge_now(*features);
  }
}

}  // namespace junkd
