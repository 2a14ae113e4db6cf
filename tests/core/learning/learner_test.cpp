#include "core/learning/learner.hpp"

#include <gtest/gtest.h>

#include "tests/core/learning/classroom.hpp"

namespace junkd {
namespace {

using namespace std::chrono_literals;
using test::Trained;

TEST_F(Trained, ACorrectionWorksAtOnceInBothDirectionsAndMovesANearCopy) {
  for (const Label truth : both_labels) {
    const auto message = maker.next(opposite(truth));
    const Verdict right = truth == Label::spam ? Verdict::spam : Verdict::ham;
    ASSERT_GT(-sign_of(truth) * judged(message).log_odds(), 3) << "the mistake must be a confident one";
    EXPECT_EQ(report(message, truth), LessonOutcome::learnt);
    EXPECT_EQ(judged(message).verdict, right);
    EXPECT_EQ(judged(maker.near_copy(message)).verdict, right);
  }
  EXPECT_EQ(ledger.book().sums().overturned, (LessonCounts{1, 1}));
}

TEST_F(Trained, ACorrectionHoldsThroughRefitsAndAtAnyThreshold) {
  const auto message = maker.next(Label::ham);
  report(message, Label::spam, "alice");
  test::SortedMail copies;
  for (int i = 0; i < 50; ++i) copies.emplace_back(maker.near_copy(message), Label::ham);
  train(copies);
  policy.threshold = 0.9999;
  EXPECT_EQ(judged(message, "alice").verdict, Verdict::spam);
  EXPECT_EQ(judged(message, "bob").verdict, Verdict::ham);
}

TEST_F(Trained, TrainingOnTheFolderThatItStillLiesInDoesNotUndoACorrection) {
  const auto message = maker.next(Label::ham);
  report(message, Label::spam);
  train({{message, Label::ham}});
  EXPECT_EQ(judged(message).verdict, Verdict::spam);
}

TEST_F(Trained, OppositeCorrectionsOfTwoCopiesBothHold) {
  const auto forgery = maker.next(Label::ham);
  const auto original = maker.near_copy(forgery);
  report(forgery, Label::spam, "alice");
  report(original, Label::ham, "alice");
  EXPECT_EQ(judged(forgery, "alice").verdict, Verdict::spam);
  EXPECT_EQ(judged(original, "alice").verdict, Verdict::ham);
}

TEST_F(Trained, TheSameLabelCountsOnceAndTheOtherMovesTheLesson) {
  const auto message = maker.next(Label::ham);
  report(message, Label::spam);
  const auto once = scores();
  EXPECT_EQ(report(message, Label::spam), LessonOutcome::already_known);
  EXPECT_EQ(scores(), once);
  EXPECT_EQ(report(message, Label::ham), LessonOutcome::relabelled);
  EXPECT_EQ(lessons_of(""), (LessonCounts{201, 200}));
  EXPECT_EQ(judged(message).verdict, Verdict::ham);
}

TEST_F(Trained, FeedbackReinforcesALessonThatWasNotEnough) {
  const auto message = maker.next(Label::ham);
  train({{message, Label::spam}});
  policy.threshold = sigmoid(std::max(judged(message).log_odds(), 0.0) + 1);
  learner.set_rules(policy, {});
  EXPECT_EQ(report(message, Label::spam), LessonOutcome::reinforced);
  EXPECT_EQ(judged(message).verdict, Verdict::spam);
}

TEST_F(Trained, ForgettingRestoresEveryScoreExactly) {
  const auto before = scores();
  const auto message = maker.next(Label::ham);
  report(message, Label::spam);
  ASSERT_NE(scores(), before);
  EXPECT_EQ(learner.forget({"", message.id}, now()), LessonOutcome::forgotten);
  EXPECT_FALSE(ledger.is_stale(rules));
  EXPECT_EQ(scores(), before);
  EXPECT_EQ(learner.forget({"", message.id}, now()), LessonOutcome::not_known);
}

TEST_F(Trained, UndoingABadBatchBringsBackTheLessonsThatItRelabelled) {
  auto good = mail(150, 0);
  train(good);
  const auto before = scores();
  for (auto& [message, label] : good) label = Label::spam;
  const std::int64_t mistake = train(good);
  ASSERT_EQ(lessons_of(""), (LessonCounts{200, 350}));
  undo_batch(mistake);
  EXPECT_EQ(lessons_of(""), (LessonCounts{350, 200}));
  EXPECT_EQ(scores(), before);
}

TEST_F(Trained, UndoingRelabellingsByCopiesWithOtherHeadersRestoresEveryScore) {
  const auto message = maker.next(Label::ham);
  std::vector<std::pair<std::int64_t, std::vector<double>>> history;
  for (std::size_t turn = 0; turn < 4; ++turn) {
    const auto before = scores();
    report({message.id, maker.near_copy(message).features}, both_labels[(turn + 1) % 2]);
    history.emplace_back(last_report, before);
  }
  for (; !history.empty(); history.pop_back()) {
    undo_batch(history.back().first);
    EXPECT_EQ(scores(), history.back().second) << history.size();
  }
}

TEST_F(Trained, UndoingFeedbackThatCausedRefitsRestoresEveryScore) {
  for (const auto& [message, label] : mail(5, 5)) report(message, opposite(label), "alice");
  const auto before = scores("alice");
  const Time horizon = ledger.fit().horizon;
  const Time since = now();
  for (const auto& [message, label] : mail(40, 40)) report(message, label, "alice");
  ASSERT_GT(ledger.fit().horizon, horizon);
  learner.undo([&](const LessonKey&, const Teaching& teaching) { return teaching.at > since; }, time_now());
  finish();
  EXPECT_EQ(scores("alice"), before);
}

TEST_F(Trained, RollingBackLeavesNoTrace) {
  const auto before = scores();
  const CountTable counts = ledger.model().counts();
  for (const auto& [message, label] : mail(0, 200))
    learner.teach({"", message.id}, {.label = Label::ham, .training = true, .at = now()}, message.features);
  ASSERT_NE(scores(), before);
  learner.roll_back();
  EXPECT_EQ(scores(), before);
  EXPECT_TRUE(ledger.model().counts() == counts);
}

TEST_F(Trained, FeedbackThatWaitedYieldsToWhatWasTaughtSince) {
  const auto message = maker.next(Label::ham);
  const Time earlier = now();
  report(message, Label::ham);
  EXPECT_EQ(learner.teach({"", message.id}, {.label = Label::spam, .at = earlier}, message.features),
            LessonOutcome::already_known);
  EXPECT_EQ(learner.forget({"", message.id}, earlier), LessonOutcome::not_known);
}

TEST_F(Trained, AClockThatWasAheadMisdatesOnlyTheLessonsOfThatTime) {
  const auto message = maker.next(Label::ham);
  const Time tomorrow = learner.next_moment(time_now() + 24h);
  learner.teach({"", message.id}, {.label = Label::ham, .at = tomorrow}, message.features);
  EXPECT_LT(Learner(ledger, archive).next_moment(time_now()), tomorrow - 23h);
  const Time waited_since = now();
  EXPECT_LT(waited_since, tomorrow - 23h);
  EXPECT_EQ(learner.teach({"", message.id}, {.label = Label::spam, .at = waited_since}, message.features),
            LessonOutcome::relabelled);
  EXPECT_GT(ledger.book().find({"", message.id})->changed_at, tomorrow)
      << "or other hosts would keep the old one";
}

}  // namespace
}  // namespace junkd
