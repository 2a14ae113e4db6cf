#include "storage/records.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "storage/codec.hpp"

// What users have stored must keep its meaning. If one of these fails, the change needs a new version of that
// record, not a new number here. tests/e2e/test_upgrade.py opens what earlier releases wrote.
namespace junkd {
namespace {

std::uint64_t checksum_of(std::string_view record) {
  return codec::Decoder(record.substr(record.size() - sizeof(std::uint64_t))).next<std::uint64_t>();
}

template <typename Array>
Array counting_from(typename Array::value_type first) {
  Array values{};
  std::iota(values.begin(), values.end(), first);
  return values;
}

Features sample_features() {
  Features features{.hashes = std::vector<Feature>(field_count),
                    .ends = counting_from<PerField<std::uint32_t>>(1)};
  std::iota(features.hashes.begin(), features.hashes.end(), 0x1234'5678U);
  return features;
}

TEST(Records, Lesson) {
  Lesson lesson{.key = {"alice", counting_from<MessageId>(1)},
                .changed_at = Time(std::chrono::seconds(9)),
                .teaching = {.label = Label::spam,
                             .fair_sample = true,
                             .calls_refit = true,
                             .source = "root",
                             .batch = 7,
                             .at = Time(std::chrono::seconds(8)),
                             .witness = "bob"},
                .earlier = {{{.training = true}}, {{.overturned = true}, sample_features()}},
                .retirement = Retirement{true, 11, Time(std::chrono::seconds(12))}};
  lesson.describe(sample_features());
  const std::string record = records::encode(lesson);
  EXPECT_EQ(checksum_of(record), 3174268442916655823U);
  EXPECT_TRUE(records::decode_lesson(record) == lesson);
}

TEST(Records, FeaturesAndTraffic) {
  EXPECT_EQ(checksum_of(records::encode(sample_features())), 11321041731150275657U);
  EXPECT_EQ(records::decode_features(records::encode(sample_features())), sample_features());
  const TrafficPrior traffic{0.5, 3, 2, Time(std::chrono::seconds(8)), 4, 1.25};
  EXPECT_EQ(checksum_of(records::encode(traffic)), 10438800614767338099U);
  EXPECT_EQ(records::decode_traffic(records::encode(traffic)), traffic);
}

TEST(Records, AFitWithCountsOfTheSiteAndOfAUser) {
  Fit fit{.rules = {{"bob"}, 1000},
          .horizon = Time(std::chrono::seconds(8)),
          .track_records = {{"alice", {2, 1.5}}}};
  fit.set({.key = {"alice"}, .teaching = {Label::spam}}, sample_features(), {1, 50});
  Calibration calibration;
  calibration.field_weights.fill(1.4);
  fit.model->calibrate(calibration);
  std::vector<CountTable::Entry> entries =
      records::decode_counts(records::encode(fit.model->counts().slots()));
  std::ranges::sort(entries, {}, &CountTable::Entry::key);
  EXPECT_EQ(checksum_of(records::encode(entries)), 6759784821655367331U);
  const std::string record = records::encode(fit);
  EXPECT_EQ(checksum_of(record), 6331920618781865706U);
  EXPECT_EQ(records::encode(records::decode_fit(record, CountTable()).value()), record);
}

}  // namespace
}  // namespace junkd
