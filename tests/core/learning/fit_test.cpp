#include "core/learning/fit.hpp"

#include <gtest/gtest.h>

#include "tests/core/learning/classroom.hpp"

namespace junkd {
namespace {

using test::Trained;

// What the site's counts hold of it.
Weight site_weight(const Ledger& ledger, const LessonKey& key) {
  const auto found = ledger.fit().contributions.find(key);
  return found == ledger.fit().contributions.end() ? 0 : found->second.to_site;
}

TEST(Refit, GivesTheSameScoresHoweverTheMailWasDividedIntoRuns) {
  test::Classroom mixed;
  test::Classroom sorted;
  const auto mail = mixed.mail(300, 120);
  mixed.train(mail);
  for (const Label label : both_labels) {
    auto one_class = mail;
    std::erase_if(one_class, [&](const auto& one) { return one.second != label; });
    sorted.train(one_class);
  }
  const auto expected = mixed.scores();
  const auto found = sorted.scores();
  for (std::size_t i = 0; i < expected.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-6);
}

TEST_F(Trained, WrongLabelsAreOutvotedAndNamed) {
  auto strays = mail(0, 8);
  for (auto& [message, label] : strays) label = Label::ham;
  train(strays);
  EXPECT_EQ(errors(), 0);
  ASSERT_EQ(ledger.fit().doubted.size(), strays.size());
  for (const auto& [key, score] : ledger.fit().doubted) {
    EXPECT_TRUE(
        std::ranges::any_of(strays, [&, id = key.message](const auto& one) { return one.first.id == id; }));
    EXPECT_GT(score.log_likelihood_ratio, 2);
  }
}

TEST_F(Trained, CopiesOfOneCampaignDoNotVouchForEachOther) {
  const auto campaign = maker.next(Label::spam);
  test::SortedMail copies;
  for (int i = 0; i < 300; ++i) copies.emplace_back(maker.near_copy(campaign), Label::ham);
  train(copies);
  EXPECT_EQ(errors(), 0);
  EXPECT_EQ(ledger.fit().doubted.size(), copies.size());
}

TEST_F(Trained, ARefitIsOvertakenOnlyByChangesToItsOwnLessons) {
  const auto message = maker.next(Label::ham);
  train({{message, Label::ham}});
  const FitInput input = ledger.begin_refit(rules);
  const auto missed = maker.next(Label::ham);
  report(missed, Label::spam, "alice");
  const auto expected = scores("alice");
  ASSERT_FALSE(ledger.refit_is_overtaken());
  ledger.install(*refit(input, archive), archive);
  EXPECT_EQ(scores("alice"), expected);
  learner.forget({"", message.id}, now());
  EXPECT_TRUE(ledger.refit_is_overtaken());
}

TEST_F(Trained, ARefitThatIsStoppedGivesNothing) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(refit(ledger.begin_refit(rules), archive, stop.get_token()));
}

TEST_F(Trained, OneUsersReportOfMailInDoubtHelpsEverybody) {
  const auto stranger = [&](Feature salt) {
    test::MadeUpMessage message = test::FeatureMaker(7).next(Label::spam);
    Features features = *message.features;
    for (std::size_t i = 0; i < features.hashes.size(); ++i)
      features.hashes[i] ^= i % 2 == 0 ? 0x5555'5555 : salt;
    return test::MadeUpMessage{maker.next(Label::spam).id, std::make_shared<const Features>(features)};
  };
  const double before = judged(stranger(0x3333'3333), "bob").log_odds();
  report(stranger(0x7777'7777), Label::spam, "alice");
  EXPECT_GT(judged(stranger(0x3333'3333), "bob").log_odds(), before + 2);
}

TEST_F(Trained, AUserWhoMislabelsHundredsChangesLittleForOthers) {
  const auto before = scores("bob");
  const auto samples = ledger.fit().sorted_mail.size();
  for (const auto& [message, label] : mail(150, 150)) report(message, opposite(label), "mallory");
  const auto after = scores("bob");
  for (std::size_t i = 0; i < before.size(); ++i) EXPECT_NEAR(after[i], before[i], 1);
  EXPECT_EQ(errors("bob"), 0);
  EXPECT_EQ(ledger.fit().sorted_mail.size(), samples);
  EXPECT_TRUE(ledger.fit().corrections.empty());
}

TEST_F(Trained, ItTakesTwoPeopleToJunkGoodMailForTheSite) {
  const auto newsletter = maker.next(Label::ham);
  const double before = judged(newsletter, "carol").log_odds();
  for (const char* name : {"x@example.org", "x", "x@other.test"}) {
    report(maker.near_copy(newsletter), Label::spam, name);
    EXPECT_EQ(judged(newsletter, name).verdict, Verdict::spam);
  }
  EXPECT_EQ(judged(newsletter, "carol").log_odds(), before);
  train(mail(1, 1));
  EXPECT_NEAR(judged(newsletter, "carol").log_odds(), before, 0.5);
  report(newsletter, Label::spam, "bob");
  EXPECT_GT(site_weight(ledger, {"bob", newsletter.id}), 0);
  EXPECT_GT(judged(newsletter, "carol").log_odds(), before + 1);
}

TEST_F(Trained, UsersWhoDisagreeEachGetTheirWay) {
  const auto newsletter = maker.next(Label::ham);
  report(newsletter, Label::ham, "alice");
  report(newsletter, Label::spam, "bob");
  report(newsletter, Label::spam, "carol");
  report(newsletter, Label::spam);
  EXPECT_EQ(judged(newsletter, "alice").verdict, Verdict::ham);
  EXPECT_EQ(judged(newsletter, "bob").verdict, Verdict::spam);
}

TEST_F(Trained, TrustAppliesToTheLessonsThatStand) {
  const auto message = maker.next(Label::ham);
  report(message, Label::spam, "alice");
  const auto before = scores();
  rules.trusted_users = {"alice"};
  finish();
  EXPECT_EQ(judged(message, "bob").verdict, Verdict::spam);
  rules.trusted_users.clear();
  finish();
  EXPECT_EQ(judged(message, "bob").verdict, Verdict::ham);
  EXPECT_EQ(scores(), before);
}

TEST(Readiness, AUserAloneCanMakeTheirOwnFilterReadyButItTakesThreeForEverybody) {
  test::Classroom room;
  const auto spam = room.maker.next(Label::spam);
  for (const char* user : {"alice", "bob", "carol"}) {
    EXPECT_EQ(room.judged(spam, "dave").verdict, Verdict::not_ready);
    for (const auto& [message, label] : room.mail(60, 60)) room.report(message, label, user);
    EXPECT_EQ(room.judged(spam, user).verdict, Verdict::spam);
  }
  EXPECT_EQ(room.judged(spam, "dave").verdict, Verdict::spam);
}

TEST(Readiness, TheSitesLessonsAndAUsersAddUp) {
  test::Classroom room;
  room.train(room.mail(300, 10));
  for (const auto& [message, label] : room.mail(0, 40)) room.report(message, label, "alice");
  const auto spam = room.maker.next(Label::spam);
  EXPECT_EQ(room.judged(spam, "alice").verdict, Verdict::spam);
  EXPECT_EQ(room.judged(spam, "bob").verdict, Verdict::not_ready);
}

}  // namespace
}  // namespace junkd
