#include "core/model/evidence.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/model/calibration.hpp"

namespace junkd {
namespace {

constexpr auto words = static_cast<std::size_t>(Field::words);
constexpr auto subject = static_cast<std::size_t>(Field::subject);

Features with_size(std::uint32_t each_field) {
  Features features{.hashes = std::vector<Feature>(each_field * field_count)};
  for (std::size_t field = 0; field < field_count; ++field) features.ends[field] = each_field * (field + 1);
  return features;
}

Totals totals_of(double ham, double spam) {
  Totals totals;
  totals.ham.fill(static_cast<std::uint64_t>(ham * tally_unit));
  totals.spam.fill(static_cast<std::uint64_t>(spam * tally_unit));
  return totals;
}

Evidence each_field(float value) {
  Evidence evidence{.familiarity = 1};
  evidence.by_field.fill(value);
  return evidence;
}

TEST(Evidence, OfATokenIsTheRatioOfItsSmoothedRates) {
  constexpr auto unit = static_cast<std::uint32_t>(tally_unit);
  EXPECT_DOUBLE_EQ(token_evidence({.ham = unit, .spam = 9 * unit}, totals_of(1e4, 1e4), words),
                   std::log(9.5 / 1.5));
  EXPECT_EQ(token_evidence({}, totals_of(1e6, 10), words), 0);
  EXPECT_GT(token_evidence({.ham = unit, .spam = unit}, totals_of(1e5, 1e4), words), 0);
}

TEST(Evidence, NoFieldCanOutvoteTheOthers) {
  const auto features = with_size(500);
  std::vector<Tally> tallies(features.hashes.size(), {.ham = 0, .spam = 50});
  std::fill_n(tallies.begin() + features.ends[words - 1], 500, Tally{.ham = 1'000'000, .spam = 0});
  EXPECT_GT(weigh(features, tallies, totals_of(1e6, 1e6)).margin(Label::spam), 5);
}

// What the words say of a text, given as runs of so many words of one kind. A run of none is the doubt mark.
double strength_of(const std::vector<std::pair<std::size_t, Tally>>& runs) {
  Features features;
  std::vector<Tally> tallies;
  for (const auto& [count, tally] : runs) {
    features.hashes.insert(features.hashes.end(), std::max<std::size_t>(count, 1),
                           count == 0 ? doubt_mark(words) : 1);
    tallies.resize(features.hashes.size(), tally);
  }
  std::fill(features.ends.begin() + words, features.ends.end(), features.hashes.size());
  return weigh_field(features, tallies, totals_of(1e6, 1e6), words).strength;
}

constexpr Tally good{.ham = 200, .spam = 0};
constexpr Tally bad{.ham = 0, .spam = 200};

TEST(Evidence, LaterTextCanBuyOnlySoMuch) {
  const double alone = strength_of({{48, bad}});
  EXPECT_GT(alone, 0.9);
  EXPECT_DOUBLE_EQ(strength_of({{48, bad}, {700, good}}), alone - 0.5);
  EXPECT_LT(strength_of({{700, good}, {48, bad}}), -0.9) << "as when good mail quotes a spam";
  EXPECT_LT(strength_of({{8, bad}, {700, good}}), -0.9) << "as when it starts with a greeting";
}

TEST(Evidence, DoubtfulTextCountsAgainstAMessageButNotForIt) {
  EXPECT_EQ(strength_of({{5, bad}, {0, good}, {700, good}}), strength_of({{5, bad}}));
  EXPECT_EQ(strength_of({{0, bad}, {700, good}}), 0);
  EXPECT_GT(strength_of({{1, good}, {0, good}, {48, bad}}), 0.9);
  EXPECT_GT(strength_of({{700, good}, {0, good}, {48, bad}}), 0.4) << "it may be what is seen first";
}

TEST(Calibration, UnseenHeadersCanBuyOnlySoMuch) {
  const auto ratio_with = [](float each_header) {
    Evidence evidence;
    evidence.by_field[words] = 1;
    std::fill_n(evidence.by_field.begin(), subject, each_header);
    return Calibration().log_likelihood_ratio(evidence);
  };
  EXPECT_LT(ratio_with(-0.2F), ratio_with(-0.1F));
  EXPECT_NEAR(ratio_with(-1), ratio_with(-0.2F), 1e-6);
  EXPECT_GT(ratio_with(1), ratio_with(0.5F));
}

// The words' evidence is normal about +2 or -2 with variance 4, and so is itself the log likelihood ratio.
// One other field is noise.
Calibration fitted(std::size_t ham, std::size_t spam, double wrong_labels) {
  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::bernoulli_distribution is_wrong(wrong_labels);
  std::vector<Calibration::Sample> samples;
  for (std::size_t i = 0; i < ham + spam; ++i) {
    const Label label = i < ham ? Label::ham : Label::spam;
    Evidence evidence{.familiarity = 1};
    evidence.by_field[words] = 2 * (static_cast<float>(sign_of(label)) + normal(generator));
    evidence.by_field[subject] = normal(generator) / 2;
    samples.push_back({evidence, is_wrong(generator) ? opposite(label) : label});
  }
  return Calibration::fit(samples);
}

TEST(Calibration, FindsTheLikelihoodRatioWhateverTheShareOfSpam) {
  for (const std::size_t spam : {500, 2500}) {
    const auto calibration = fitted(2500, spam, 0);
    // Doubting the samples that contradict their label makes it a little steep where classes overlap this
    // much.
    EXPECT_NEAR(calibration.field_shares(each_field(1))[words], 1.15, 0.15);
    EXPECT_LT(calibration.field_shares(each_field(1))[subject], 1.1) << "noise is moved toward nothing";
    EXPECT_NEAR(calibration.bias_share(each_field(1)), 0, 0.2);
  }
}

TEST(Calibration, LeansTowardHamWhileItHasSeenLittleGoodMail) {
  const auto bias = [](std::size_t ham) {
    std::vector<Calibration::Sample> samples(ham, {each_field(-1), Label::ham});
    samples.insert(samples.end(), 500, {each_field(1), Label::spam});
    return Calibration::fit(samples).bias;
  };
  EXPECT_NEAR(bias(100), bias(2000) - 5, 0.1);
  EXPECT_NEAR(bias(500), bias(2000), 0.1);
}

TEST(Calibration, WithstandsWrongLabels) {
  EXPECT_NEAR(fitted(2500, 2500, 0.05).field_shares(each_field(1))[words], 1, 0.2);
}

}  // namespace
}  // namespace junkd
