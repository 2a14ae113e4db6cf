#include "core/model/decision.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/explanation/explanation.hpp"
#include "core/model/traffic_prior.hpp"
#include "tests/core/learning/classroom.hpp"

namespace junkd {
namespace {

TEST(Decision, AModelOfOneClassSaysWhatItLacksAndTagsNothing) {
  test::Classroom room;
  room.train(room.mail(0, 300));
  const Judgement judgement = room.judged(room.maker.next(Label::spam));
  EXPECT_EQ(judgement.verdict, Verdict::not_ready);
  EXPECT_EQ(judgement.reason, "needs 50 more ham");
}

TEST(Decision, ScoringStartsExactlyAtTheConfiguredCount) {
  test::Classroom room;
  room.policy.min_lessons = {30, 30};
  room.train(room.mail(30, 29));
  const auto spam = room.maker.next(Label::spam);
  EXPECT_EQ(room.judged(spam).reason, "needs 1 more spam");
  room.train(room.mail(0, 1));
  EXPECT_NE(room.judged(spam).verdict, Verdict::not_ready);
}

TEST(Decision, ThresholdsAreInclusive) {
  const Policy policy{.threshold = 0.5, .unsure_threshold = 0.2};
  EXPECT_EQ(verdict_at(0, policy), Verdict::spam);
  EXPECT_EQ(verdict_at(-0.001, policy), Verdict::unsure);
  EXPECT_EQ(verdict_at(logit(0.19), policy), Verdict::ham);
}

TEST(Decision, AMessageWithNoKnownTokenStaysAtThePriorWhateverWasTrained) {
  test::Classroom room;
  room.train(room.mail(1000, 60));
  room.policy.prior = 0.3;
  test::MadeUpMessage unknown = room.maker.next(Label::spam);
  Features features = *unknown.features;
  for (Feature& feature : features.hashes) feature = ~feature;
  unknown.features = std::make_shared<const Features>(features);
  EXPECT_NEAR(room.judged(unknown).posterior(), 0.3, 1e-12);
}

TEST(Decision, TheExplanationAddsUpToTheScore) {
  test::Classroom room;
  room.train(room.mail(150, 100));
  const auto spam = room.maker.next(Label::spam);
  room.report(spam, Label::ham);
  room.train({{room.maker.near_copy(spam), Label::spam}});
  const NamedFeatures named{*spam.features, std::vector<std::string>(spam.features->hashes.size(), "word")};
  const Explanation explanation =
      explain(named, room.ledger.model().look_up(named.features, "", {}), room.policy);
  const double sum = std::accumulate(explanation.by_field.begin(), explanation.by_field.end(),
                                     explanation.judgement.prior_log_odds + explanation.by_correction);
  EXPECT_LT(explanation.by_correction, 0);
  EXPECT_NEAR(sum, room.judged(spam).log_odds(), 1e-9);
  ASSERT_FALSE(explanation.for_spam.empty());
  EXPECT_TRUE(std::ranges::is_sorted(explanation.for_spam, std::greater{}, &Clue::weight));
  for (const Clue& clue : explanation.for_ham) EXPECT_LT(clue.weight, 0);
}

TEST(Decision, ARescueSparesTheMessageButNotCopiesWithOverwhelmingEvidence) {
  test::Classroom room;
  room.train(room.mail(200, 200));
  const Features features = *room.maker.next(Label::spam).features;
  Lookup lookup = room.ledger.model().look_up(features, "", {});
  ASSERT_GT(judge(features, lookup, room.policy).log_likelihood_ratio, 7);
  lookup.precedent = Precedent{.label = Label::ham};
  lookup.lessons = room.policy.min_lessons;
  EXPECT_EQ(judge(features, lookup, room.policy).verdict, Verdict::ham);
  ++lookup.min_hash.digest;
  EXPECT_EQ(judge(features, lookup, room.policy).verdict, Verdict::spam);
}

TEST(Decision, MailFromAnUnfamiliarSenderIsLessSure) {
  test::Classroom room;
  room.train(room.mail(200, 200));
  const auto spam = room.maker.next(Label::spam);
  const Evidence usual = room.ledger.model().evidence(*spam.features, "");
  const Evidence stranger = room.ledger.model().evidence(*room.maker.near_copy(spam).features, "");
  EXPECT_LT(stranger.familiarity, usual.familiarity - 0.1);
  const Calibration& calibration = room.ledger.model().calibration();
  EXPECT_LT(calibration.log_likelihood_ratio({usual.by_field, stranger.familiarity}),
            calibration.log_likelihood_ratio(usual) - 1);
}

// It starts where `traffic` left off.
TrafficPrior after_traffic(TrafficPrior traffic, int messages, int spam_in_100,
                           std::chrono::milliseconds gap = std::chrono::minutes(1)) {
  const Time start = traffic.pending_since;
  for (int i = 0; i < messages; ++i) {
    const bool spam = i * 37 % 100 < spam_in_100;
    traffic.observe({spam ? Verdict::spam : Verdict::ham, logit(traffic.prior(0.9)), spam ? 12.0 : -12.0},
                    start + i * gap);
  }
  return traffic;
}

TEST(TrafficPrior, FollowsDaysOfTraffic) {
  EXPECT_NEAR(after_traffic({}, 10'000, 5).prior(0.9), 0.05, 0.015);
  EXPECT_NEAR(after_traffic({}, 10'000, 60).prior(0.9), 0.6, 0.02);
}

TEST(TrafficPrior, AnHoursFloodMovesItByAFifthInLogOddsAtMostAndDoesNotLinger) {
  for (const TrafficPrior before : {TrafficPrior{}, after_traffic({}, 10'000, 2)}) {
    const TrafficPrior flooded = after_traffic(before, 100'001, 100, std::chrono::milliseconds(36));
    EXPECT_GT(flooded.share, before.share);
    EXPECT_LE(logit(flooded.share) - logit(before.share), 0.2 + 1e-9);
    EXPECT_LE(after_traffic(flooded, 600, 0).share, flooded.share);
  }
}

TEST(TrafficPrior, GoesOnAfterTheClockWasSetBack) {
  TrafficPrior traffic{.pending_since = Time{} + std::chrono::days(365), .pending = 1};
  for (int i = 0; i < 100; ++i) traffic.observe({Verdict::ham, 0, -12}, Time{} + std::chrono::minutes(i));
  EXPECT_LT(traffic.share, TrafficPrior{}.share);
}

TEST(TrafficPrior, AFloodCannotTagAMessageThatHasNoRealEvidenceAgainstIt) {
  const TrafficPrior flooded = after_traffic({}, 100'000, 100);
  for (const double threshold : {0.5, 0.9, 0.99}) {
    EXPECT_LT(sigmoid(logit(flooded.prior(threshold)) + std::log(2.9)), threshold);
  }
}

}  // namespace
}  // namespace junkd
