#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/evaluation/memory_archive.hpp"
#include "tests/support/made_up_features.hpp"

namespace junkd::test {

using SortedMail = std::vector<std::pair<MadeUpMessage, Label>>;

// A scratch model with the ways to teach and question it.
struct Classroom {
  Classroom() { learner.set_rules(policy, {}); }

  Time now() { return learner.next_moment(time_now()); }
  std::int64_t new_batch() { return now().time_since_epoch().count(); }

  std::int64_t train(const SortedMail& mail, const std::string& user = "") {
    const std::int64_t batch = new_batch();
    for (const auto& [message, label] : mail)
      learner.teach({user, message.id}, {.label = label, .training = true, .batch = batch, .at = now()},
                    message.features);
    finish();
    return batch;
  }

  // With the classes mixed.
  SortedMail mail(std::size_t ham, std::size_t spam) {
    SortedMail mixed;
    for (std::size_t i = 0, all = ham + spam; i < all; ++i) {
      const Label label = (i + 1) * spam / all > i * spam / all ? Label::spam : Label::ham;
      mixed.emplace_back(maker.next(label), label);
    }
    return mixed;
  }

  LessonOutcome report(const MadeUpMessage& message, Label label, const std::string& user = "") {
    last_report = new_batch();
    const LessonOutcome outcome = learner.teach(
        {user, message.id}, {.label = label, .batch = last_report, .at = now()}, message.features);
    finish();
    return outcome;
  }

  void undo_batch(std::int64_t batch) {
    learner.undo([&](const LessonKey&, const Teaching& teaching) { return teaching.batch == batch; },
                 time_now());
    finish();
  }

  void finish() {
    learner.shrink(100'000, time_now());
    learner.commit();
    if (ledger.is_stale(rules)) ledger.install(*refit(ledger.begin_refit(rules), archive), archive);
  }

  [[nodiscard]] Judgement judged(const MadeUpMessage& message, std::string_view user = "") const {
    return judge(*message.features, ledger.model().look_up(*message.features, user, policy.min_lessons),
                 policy);
  }

  // Of the same unseen messages each time, ham and spam in turn.
  [[nodiscard]] std::vector<double> scores(std::string_view user = "") const {
    FeatureMaker probes(999);
    std::vector<double> log_odds(200);
    for (std::size_t i = 0; i < log_odds.size(); ++i)
      log_odds[i] = judged(probes.next(both_labels[i % 2]), user).log_odds();
    return log_odds;
  }

  [[nodiscard]] std::size_t errors(std::string_view user = "") const {
    const std::vector<double> log_odds = scores(user);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < log_odds.size(); ++i)
      wrong += (verdict_at(log_odds[i], policy) == Verdict::spam) != (i % 2 == 1) ? 1 : 0;
    return wrong;
  }

  [[nodiscard]] LessonCounts lessons_of(std::string_view user) const {
    const auto shelf = ledger.book().shelves().find(user);
    if (shelf == ledger.book().shelves().end()) return {};
    return {shelf->second.ham.size(), shelf->second.spam.size()};
  }

  Policy policy{.min_lessons = {50, 50}};
  FitRules rules;
  FeatureMaker maker{1};
  Ledger ledger;
  MemoryArchive archive;
  Learner learner{ledger, archive};
  std::int64_t last_report = 0;
};

class Trained : public testing::Test, protected Classroom {
 protected:
  void SetUp() override { train(mail(200, 200)); }
};

}  // namespace junkd::test
