#include "core/evaluation/metrics.hpp"

#include <gtest/gtest.h>

#include <array>

namespace junkd {
namespace {

TEST(NaturalFrequencies, GiveTheChanceThatATagIsRight) {
  struct Case {
    double prior, catch_rate, false_alarm_rate, right_percent, precision;
  };
  for (const Case& worked : {Case{0.02, 0.9, 0.05, 26.9, 0.05}, Case{0.01, 0.9, 0.1, 8.33, 0.005},
                             Case{0.05, 0.9, 0.1, 32.1, 0.05}, Case{0.0001, 0.99, 0.01, 0.98, 0.005}}) {
    const auto frequencies =
        natural_frequencies(10'000, worked.prior, worked.catch_rate, worked.false_alarm_rate);
    EXPECT_NEAR(100 * frequencies.chance_that_a_tag_is_right().value(), worked.right_percent,
                worked.precision);
  }
}

TEST(NaturalFrequencies, CountMessages) {
  const auto frequencies = natural_frequencies(10'000, 0.02, 0.9, 0.05);
  EXPECT_DOUBLE_EQ(frequencies.spam, 200);
  EXPECT_DOUBLE_EQ(frequencies.caught, 180);
  EXPECT_DOUBLE_EQ(frequencies.wrongly_tagged, 490);
  EXPECT_FALSE(natural_frequencies(10'000, 0.02, 0, 0).chance_that_a_tag_is_right());
}

constexpr auto trials = std::to_array<Trial>(
    {{Label::spam, 5}, {Label::spam, 3}, {Label::spam, 0}, {Label::ham, 3}, {Label::ham, -4}});

TEST(Metrics, ConfusionMatrix) {
  const Confusion confusion = confusion_at(trials, 0.9);
  EXPECT_EQ(confusion.caught, 2);
  EXPECT_EQ(confusion.missed, 1);
  EXPECT_EQ(confusion.wrongly_tagged, 1);
  EXPECT_EQ(confusion.rightly_delivered, 1);
  EXPECT_DOUBLE_EQ(confusion.precision().value(), 2.0 / 3);
  EXPECT_DOUBLE_EQ(confusion.false_alarm_rate().value(), 0.5);
  EXPECT_EQ(confusion_at(trials, 0.5).caught, 3) << "a posterior at the threshold is tagged";
}

TEST(Metrics, AreaAboveRocCountsTiesHalf) {
  EXPECT_DOUBLE_EQ(area_above_roc(trials).value(), 1.5 / 6);
  EXPECT_FALSE(area_above_roc(std::span(trials).first(3)));
}

TEST(Metrics, LogLossAndCalibration) {
  std::vector<Trial> honest(3, {Label::spam, logit(0.75)});
  honest.push_back({Label::ham, logit(0.75)});
  EXPECT_NEAR(log_loss(honest).value(), 0.5623, 1e-4);
  EXPECT_EQ(reliability_table(honest)[7].messages, 4);
  EXPECT_NEAR(calibration_error(reliability_table(honest)), 0, 1e-12);
  honest.front().label = Label::ham;
  EXPECT_NEAR(calibration_error(reliability_table(honest)), 0.25, 1e-12);
}

TEST(Metrics, RecommendedThresholdBalancesTheCosts) {
  EXPECT_DOUBLE_EQ(recommended_threshold(1), 0.5);
  EXPECT_DOUBLE_EQ(recommended_threshold(99), 0.99);
}

}  // namespace
}  // namespace junkd
