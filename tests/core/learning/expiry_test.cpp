#include "core/learning/expiry.hpp"

#include <gtest/gtest.h>

#include "tests/core/learning/classroom.hpp"

namespace junkd {
namespace {

using test::Trained;

TEST(Expiry, TheOldestGoFirstAndNeitherClassStarves) {
  test::Classroom room;
  room.learner.set_rules(room.policy, {.lessons = 400});
  const auto early = room.mail(150, 150);
  room.train(early);
  const auto flood = room.mail(0, 1000);
  room.train(flood);
  EXPECT_EQ(room.lessons_of(""), (LessonCounts{100, 300}));
  EXPECT_FALSE(room.ledger.book().find({"", early.front().first.id})->stands());
  EXPECT_TRUE(room.ledger.book().find({"", flood.back().first.id})->stands());
}

TEST(Expiry, LeavesTheModelThatTrainingOnTheRestGives) {
  test::Classroom expired;
  test::Classroom fresh;
  expired.learner.set_rules(expired.policy, {.lessons = 300});
  for (int run = 0; run < 3; ++run) expired.train(expired.mail(150, 150));
  const auto last = expired.mail(150, 150);
  expired.train(last);
  fresh.train(last);
  EXPECT_EQ(expired.scores(), fresh.scores());
}

TEST_F(Trained, UndoingABatchBringsBackWhatItPushedOut) {
  for (const SizeLimits limits : {SizeLimits{.lessons = 400}, SizeLimits{.bytes = 1'100'000}}) {
    learner.set_rules(policy, limits);
    const auto before = scores();
    const std::int64_t mistake = train(mail(limits.lessons == 400 ? 1000 : 150, 0));
    ASSERT_FALSE(ledger.book().reserve().empty());
    EXPECT_NE(judged(maker.next(Label::spam)).verdict, Verdict::not_ready);
    undo_batch(mistake);
    EXPECT_EQ(lessons_of(""), (LessonCounts{200, 200}));
    EXPECT_EQ(scores(), before);
  }
}

TEST_F(Trained, FeedbackAtTheLimitNeedsNoRefitAndIsUndoneExactly) {
  learner.set_rules(policy, {.lessons = 400});
  const auto before = scores();
  const auto message = maker.next(Label::ham);
  const std::int64_t batch = new_batch();
  learner.teach({"", message.id}, {.label = Label::spam, .batch = batch, .at = now()}, message.features);
  EXPECT_EQ(ledger.book().standing(), 400);
  EXPECT_FALSE(ledger.is_stale(rules));
  undo_batch(batch);
  EXPECT_EQ(ledger.book().standing(), 400);
  EXPECT_EQ(scores(), before);
}

TEST_F(Trained, WhatWasPushedOutIsDiscardedAfterAWeek) {
  learner.set_rules(policy, {.lessons = 400});
  train(mail(50, 50));
  learner.shrink(1, time_now() + std::chrono::days(6));
  EXPECT_EQ(ledger.book().all().size(), 500);
  learner.shrink(1, time_now() + std::chrono::days(8));
  EXPECT_EQ(ledger.book().all().size(), 400);
  EXPECT_FALSE(ledger.is_stale(rules));
}

TEST_F(Trained, AUserWhoFloodsTheStoreLosesTheirOwnLessons) {
  learner.set_rules(policy, {.lessons = 500});
  const auto preference = maker.next(Label::ham);
  report(preference, Label::spam, "alice");
  for (const auto& [message, label] : mail(150, 150)) report(message, label, "mallory");
  EXPECT_EQ(ledger.book().standing(), 500);
  EXPECT_EQ(lessons_of(""), (LessonCounts{200, 200}));
  EXPECT_EQ(judged(preference, "alice").verdict, Verdict::spam);
}

TEST_F(Trained, AUserCanTakeOnlyAFiftiethFromASiteThatIsFull) {
  learner.set_rules(policy, {.lessons = 400});
  for (const auto& [message, label] : mail(50, 50)) report(message, label, "mallory");
  EXPECT_EQ(lessons_of(""), (LessonCounts{196, 196}));
}

TEST_F(Trained, AUsersFeaturesDoNotPushOutTheSites) {
  learner.set_rules(policy, {.bytes = 1'800'000});
  train(mail(300, 300), "mallory");
  ASSERT_FALSE(std::ranges::all_of(ledger.book().all(), &Lesson::features_kept));
  for (const Lesson& lesson : ledger.book().all())
    EXPECT_TRUE(!lesson.key.user.empty() || (lesson.features_kept && !lesson.retirement));
}

TEST(Expiry, NeverMakesAReadyModelUnready) {
  test::Classroom room;
  room.learner.set_rules(room.policy, {.lessons = 200});
  room.train(room.mail(60, 60));
  for (int user = 0; user < 100; ++user) room.train(room.mail(0, 3), "user" + std::to_string(user));
  EXPECT_EQ(room.ledger.book().standing(), 200);
  EXPECT_EQ(room.lessons_of(""), (LessonCounts{50, 50}));
}

TEST(Expiry, EndlessNewTokensLevelOff) {
  test::Classroom room;
  const SizeLimits limits{.bytes = 1'000'000};
  room.learner.set_rules(room.policy, limits);
  for (int round = 0; round < 6; ++round) {
    auto noise = room.mail(150, 150);
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i].second = both_labels[i / 2 % 2];
    room.train(noise);
    const LessonBook::Sums& sums = room.ledger.book().sums();
    EXPECT_LT((sums.features_in_use + sums.features_in_reserve) * sizeof(Feature), limits.bytes);
  }
  room.rules.most_counts = 5000;
  room.finish();
  EXPECT_LT(room.ledger.model().counts().size(), 5500);
}

}  // namespace
}  // namespace junkd
