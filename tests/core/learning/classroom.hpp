#pragma once

#include <string>
#include <vector>

#include "core/learning/memory_archive.hpp"
#include "core/learning/mixing.hpp"
#include "tests/support/made_up_features.hpp"

namespace junkd::test {

// A scratch model with the ways to teach and question it.
struct Classroom {
  Classroom() { learner.set_rules(policy, {}); }

  std::int64_t new_batch() { return learner.next_moment({}).time_since_epoch().count(); }

  std::int64_t train(const std::vector<std::pair<MadeUpMessage, Label>>& mail) {
    const std::int64_t batch = new_batch();
    for (const auto& [message, label] : mail) {
      learner.teach({"", message.id},
                    {.label = label, .training = true, .batch = batch, .at = learner.next_moment({})},
                    message.features);
    }
    learner.finish_batch(site_scope);
    finish();
    return batch;
  }

  std::vector<std::pair<MadeUpMessage, Label>> mail(std::size_t ham, std::size_t spam) {
    PerLabel<std::vector<std::pair<MadeUpMessage, Label>>> sorted;
    for (std::size_t i = 0; i < ham + spam; ++i) {
      const Label label = i < ham ? Label::ham : Label::spam;
      sorted[label].emplace_back(maker.next(label), label);
    }
    return mix_classes(std::move(sorted));
  }

  LessonOutcome report(const MadeUpMessage& message, Label label, const std::string& user = "") {
    const Teaching teaching{
        .label = label, .for_site = user.empty(), .batch = new_batch(), .at = learner.next_moment({})};
    const LessonOutcome outcome = learner.teach({user, message.id}, teaching, message.features);
    finish();
    return outcome;
  }

  void undo_batch(std::int64_t batch) {
    learner.undo([&](const LessonKey&, const Teaching& teaching) { return teaching.batch == batch; }, {});
    finish();
  }

  void finish() {
    learner.expire(100'000);
    learner.settle();
    learner.commit();
  }

  [[nodiscard]] Judgement judged(const MadeUpMessage& message, std::string_view user = "") const {
    return judge(*message.features, ledger.model().look_up(*message.features, user, policy.min_lessons),
                 policy);
  }

  // Of the same unseen messages each time.
  [[nodiscard]] std::vector<double> scores(std::string_view user = "") const {
    FeatureMaker probes(999);
    std::vector<double> log_odds(40);
    for (std::size_t i = 0; i < log_odds.size(); ++i)
      log_odds[i] = judged(probes.next(both_labels[i % 2]), user).log_odds();
    return log_odds;
  }

  Policy policy{.min_lessons = 50};
  FeatureMaker maker{1};
  Ledger ledger;
  MemoryArchive archive;
  Learner learner{ledger, archive};
};

}  // namespace junkd::test
