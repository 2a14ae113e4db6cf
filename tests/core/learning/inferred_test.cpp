#include <gmock/gmock.h>

#include "tests/core/learning/classroom.hpp"

namespace junkd::test {
namespace {

class Inferred : public Trained {
 protected:
  // Returns the outcome for the last message.
  LessonOutcome infer(const SortedMail& mail, const std::string& witness, Ground junking = Ground::act) {
    LessonOutcome outcome = LessonOutcome::not_known;
    const std::int64_t batch = new_batch();
    for (const auto& [message, label] : mail) {
      outcome = learner.teach({"", message.id},
                              {.label = label,
                               .training = true,
                               .batch = batch,
                               .at = now(),
                               .witness = witness,
                               .ground = label == Label::spam ? junking : Ground::inaction},
                              message.features);
    }
    finish();
    return outcome;
  }

  [[nodiscard]] bool has_weight(const MadeUpMessage& message) const {
    return ledger.fit().contributions.contains({"", message.id});
  }

  [[nodiscard]] int weight_of(const SortedMail& mail) const {
    int sum = 0;
    for (const auto& [message, label] : mail) {
      if (has_weight(message)) sum += ledger.fit().contributions.at({"", message.id}).to_site;
    }
    return sum;
  }

  // Shares nothing with any other.
  MadeUpMessage unheard_of() {
    MadeUpMessage message = maker.next(Label::ham);
    Features features = *message.features;
    for (Feature& feature : features.hashes) feature = ~feature + ++serial;
    return {message.id, std::make_shared<const Features>(std::move(features))};
  }

  Feature serial = 0;
};

TEST_F(Inferred, WhereTwoMailboxesDisagreeTheMessageIsGood) {
  const MadeUpMessage message = maker.next(Label::ham);
  infer({{message, Label::spam}}, "ann");
  EXPECT_EQ(infer({{message, Label::ham}}, "bob"), LessonOutcome::relabelled);
  EXPECT_EQ(infer({{message, Label::spam}}, "ann"), LessonOutcome::already_known);
  EXPECT_EQ(infer({{message, Label::spam}}, "bob"), LessonOutcome::relabelled);
}

TEST_F(Inferred, TrainingInPersonReplacesItAndIsNotReplaced) {
  const MadeUpMessage message = maker.next(Label::ham);
  infer({{message, Label::spam}}, "ann");
  const std::int64_t batch = train({{message, Label::ham}});
  EXPECT_EQ(infer({{message, Label::spam}}, "ann"), LessonOutcome::already_known);
  undo_batch(batch);
  EXPECT_EQ(ledger.book().inferred().spam.size(), 1U);
}

TEST_F(Inferred, ALaterReportTakesItsWeightAway) {
  const MadeUpMessage kept = unheard_of();
  const MadeUpMessage junked = unheard_of();
  infer({{kept, Label::ham}, {junked, Label::spam}}, "ann");
  report(kept, Label::spam, "bob");
  train(mail(1, 0));
  EXPECT_TRUE(has_weight(kept) && has_weight(junked));

  report(kept, Label::spam, "ann");
  report(junked, Label::ham, "bob");
  train(mail(1, 0));
  EXPECT_FALSE(has_weight(kept) || has_weight(junked));
}

TEST_F(Inferred, AMailboxThatIsSortedTheWrongWayRoundDoesNoHarm) {
  infer(mail(50, 50), "ann");
  SortedMail swapped = mail(100, 100);
  for (auto& [message, label] : swapped) label = opposite(label);
  infer(swapped, "mallory");
  EXPECT_EQ(errors(), 0U);
}

TEST_F(Inferred, WhatOneUserJunksAgainstTheRestCountsAsOneLesson) {
  infer(mail(50, 50), "ann");
  SortedMail disliked = mail(40, 0);
  for (auto& [message, label] : disliked) label = Label::spam;
  infer(mail(0, 400), "bob");  // for a good record
  infer(disliked, "bob");
  EXPECT_LE(weight_of(disliked), tally_unit);
}

TEST_F(Inferred, SoDoesWhatOneUserMayOnlyDislike) {
  infer(mail(50, 50), "ann");
  SortedMail disliked;
  for (int i = 0; i < 20; ++i) disliked.emplace_back(unheard_of(), Label::spam);
  infer(disliked, "bob", Ground::taste);
  EXPECT_THAT(weight_of(disliked), testing::AllOf(testing::Gt(0), testing::Le(tally_unit + 20)));
}

TEST_F(Inferred, PastHalfOfTheRoomTheyPushOutOnlyEachOther) {
  learner.set_rules(policy, {.lessons = 800});
  infer(mail(600, 600), "ann");
  const LessonBook::Shelf& inferred = ledger.book().inferred();
  EXPECT_EQ(ledger.book().standing(), 800U);
  EXPECT_EQ(inferred.ham.size() + inferred.spam.size(), 400U);
}

}  // namespace
}  // namespace junkd::test
