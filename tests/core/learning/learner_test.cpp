#include "core/learning/learner.hpp"

#include <gtest/gtest.h>

#include "tests/core/learning/classroom.hpp"

namespace junkd {
namespace {

class Trained : public testing::Test, protected test::Classroom {
 protected:
  void SetUp() override { train(mail(200, 200)); }
};

TEST_F(Trained, ACorrectionWorksAtOnceInBothDirectionsAndMovesANearCopy) {
  for (const Label truth : both_labels) {
    const auto message = maker.next(opposite(truth));
    const Verdict right = truth == Label::spam ? Verdict::spam : Verdict::ham;
    ASSERT_GT(-sign_of(truth) * judged(message).log_odds(), 3) << "the mistake must be a confident one";
    EXPECT_EQ(report(message, truth), LessonOutcome::learnt);
    EXPECT_EQ(judged(message).verdict, right);
    EXPECT_EQ(judged(maker.near_copy(message)).verdict, right);
  }
  EXPECT_EQ(ledger.book().overturned(), (PerLabel<std::size_t>{1, 1}));
}

TEST_F(Trained, TheSameLabelCountsOnceAndTheOtherMovesTheLesson) {
  const auto message = maker.next(Label::ham);
  report(message, Label::spam);
  const auto once = scores();
  EXPECT_EQ(report(message, Label::spam), LessonOutcome::already_known);
  EXPECT_EQ(scores(), once);
  EXPECT_EQ(report(message, Label::ham), LessonOutcome::relabelled);
  EXPECT_EQ(ledger.book().count(), (PerLabel<std::size_t>{201, 200}));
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
  EXPECT_EQ(learner.forget({"", message.id}, learner.next_moment({})), LessonOutcome::forgotten);
  finish();
  EXPECT_EQ(scores(), before);
  EXPECT_EQ(learner.forget({"", message.id}, learner.next_moment({})), LessonOutcome::not_known);
}

TEST_F(Trained, UndoingABadBatchBringsBackTheLessonsThatItRelabelled) {
  auto good = mail(150, 0);
  train(good);
  const auto before = scores();
  for (auto& [message, label] : good) label = Label::spam;
  const std::int64_t mistake = train(good);
  ASSERT_EQ(ledger.book().count(), (PerLabel<std::size_t>{200, 350}));
  undo_batch(mistake);
  EXPECT_EQ(ledger.book().count(), (PerLabel<std::size_t>{350, 200}));
  EXPECT_EQ(scores(), before);
}

TEST_F(Trained, UndoingABatchThatCausedARehearsalRestoresEveryScore) {
  report(maker.next(Label::ham), Label::spam);
  const auto before = scores();
  const std::int64_t batch = train(mail(0, 300));
  ASSERT_TRUE(std::ranges::any_of(ledger.book().all(),
                                  [](const Lesson& lesson) { return lesson.teaching.rehearsed; }));
  undo_batch(batch);
  EXPECT_EQ(scores(), before);
}

TEST_F(Trained, RollingBackLeavesNoTrace) {
  const auto before = scores();
  const CountTable counts = ledger.model().counts();
  for (const auto& [message, label] : mail(0, 200)) {
    learner.teach({"", message.id}, {.label = Label::ham, .training = true, .at = learner.next_moment({})},
                  message.features);
  }
  learner.finish_batch(site_scope);
  learner.settle();
  ASSERT_NE(scores(), before);
  learner.roll_back();
  EXPECT_EQ(scores(), before);
  EXPECT_TRUE(ledger.model().counts() == counts);
}

TEST_F(Trained, FeedbackThatWaitedYieldsToWhatWasTaughtSince) {
  const auto message = maker.next(Label::ham);
  const Time earlier = learner.next_moment({});
  report(message, Label::ham);
  EXPECT_EQ(learner.teach({"", message.id}, {.label = Label::spam, .at = earlier}, message.features),
            LessonOutcome::already_known);
  EXPECT_EQ(learner.forget({"", message.id}, earlier), LessonOutcome::not_known);
}

TEST_F(Trained, OneUsersLessonsChangeNothingForOthers) {
  const auto before = scores("bob");
  for (const auto& [message, label] : mail(100, 100)) report(message, opposite(label), "mallory");
  const auto newsletter = maker.next(Label::ham);
  report(newsletter, Label::spam, "mallory");
  EXPECT_EQ(judged(newsletter, "mallory").verdict, Verdict::spam);
  EXPECT_EQ(scores("bob"), before);
  EXPECT_EQ(scores(), before);
}

TEST_F(Trained, ASecondUsersAgreementCorrectsTheSite) {
  const auto missed = maker.next(Label::ham);
  report(missed, Label::spam, "alice");
  report(maker.near_copy(missed), Label::spam, "alice");
  ASSERT_EQ(judged(missed, "carol").verdict, Verdict::ham);
  report(maker.near_copy(missed), Label::spam, "bob");
  EXPECT_EQ(judged(maker.near_copy(missed), "carol").verdict, Verdict::spam);
}

TEST_F(Trained, UsersWhoDisagreeEachGetTheirWayAndTheSiteStaysOut) {
  const auto newsletter = maker.next(Label::ham);
  const double for_others = judged(newsletter).log_odds();
  report(newsletter, Label::ham, "alice");
  report(newsletter, Label::spam, "bob");
  report(newsletter, Label::spam, "carol");
  EXPECT_EQ(judged(newsletter, "alice").verdict, Verdict::ham);
  EXPECT_EQ(judged(newsletter, "bob").verdict, Verdict::spam);
  EXPECT_EQ(judged(newsletter).log_odds(), for_others);
}

TEST(Learner, AUserAloneCanMakeTheirOwnFilterReadyButNobodyElses) {
  test::Classroom room;
  for (const auto& [message, label] : room.mail(80, 80)) room.report(message, label, "alice");
  const auto spam = room.maker.next(Label::spam);
  EXPECT_EQ(room.judged(spam, "alice").verdict, Verdict::spam);
  EXPECT_EQ(room.judged(spam, "bob").verdict, Verdict::not_ready);
}

TEST(Learner, OneClassAfterTheOtherEndsAsMixedOrderDoes) {
  for (const Label first : both_labels) {
    test::Classroom mixed;
    test::Classroom sorted;
    const auto mail = mixed.mail(300, 120);
    mixed.train(mail);
    for (const Label label : {first, opposite(first)}) {
      auto one_class = mail;
      std::erase_if(one_class, [&](const auto& one) { return one.second != label; });
      sorted.train(one_class);
    }
    const auto expected = mixed.scores();
    const auto found = sorted.scores();
    for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1);
  }
}

TEST(Expiry, TheOldestGoFirstAndNeitherClassStarves) {
  test::Classroom room;
  room.learner.set_rules(room.policy, {.lessons = 400});
  const auto early = room.mail(150, 150);
  room.train(early);
  const auto flood = room.mail(0, 1000);
  room.train(flood);
  EXPECT_EQ(room.ledger.book().all().size(), 400);
  EXPECT_GE(room.ledger.book().count().ham, 100);
  EXPECT_EQ(room.ledger.book().find({"", early.front().first.id}), nullptr);
  EXPECT_NE(room.ledger.book().find({"", flood.back().first.id}), nullptr);
}

TEST_F(Trained, AUserWhoFloodsTheStoreLosesOnlyTheirOwnLessons) {
  learner.set_rules(policy, {.lessons = 900});
  const auto preference = maker.next(Label::ham);
  report(preference, Label::spam, "alice");
  for (const auto& [message, label] : mail(400, 400)) report(message, label, "mallory");
  EXPECT_EQ(ledger.book().all().size(), 900);
  EXPECT_EQ(ledger.book().shelf(site_scope).size(), 400);
  EXPECT_EQ(judged(preference, "alice").verdict, Verdict::spam);
}

TEST_F(Trained, AUserIsChargedForTheCountsThatTheirLessonsMake) {
  learner.set_rules(policy, {.bytes = 5'000'000});
  for (const auto& [message, label] : mail(500, 500)) report(message, opposite(label), "mallory");
  EXPECT_LT(ledger.book().shelf("mallory").size(), 1000);
  EXPECT_EQ(ledger.book().shelf(site_scope).size(), 400);
}

TEST(Expiry, EndlessNewTokensLevelOff) {
  test::Classroom room;
  room.learner.set_rules(room.policy, {.bytes = 1'000'000});
  std::vector<std::size_t> sizes;
  for (int round = 0; round < 6; ++round) {
    auto noise = room.mail(150, 150);
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i].second = both_labels[i / 2 % 2];
    room.train(noise);
    sizes.push_back(room.ledger.model().counts().size());
  }
  EXPECT_LT(sizes.back(), sizes[1] * 11 / 10);
  EXPECT_LT(sizes.back() * sizeof(CountTable::Entry), 1'000'000);
}

}  // namespace
}  // namespace junkd
