#include "storage/records.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "storage/codec.hpp"

// What users have stored must keep its meaning. If one of these fails, the change needs a new schema
// version and a migration, not a new number here.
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

TEST(ReleasedRecords, Lesson) {
  const Teaching teaching{.label = Label::spam,
                          .training = false,
                          .for_site = true,
                          .source = "root",
                          .batch = 7,
                          .at = Time(std::chrono::seconds(8)),
                          .fair_sample = true,
                          .overturned = false,
                          .rehearsed = true,
                          .before = {counting_from<PerField<float>>(0.5F), 0.25F},
                          .weights = counting_from<Weights>(100),
                          .seconded_weights = counting_from<Weights>(200)};
  const Lesson lesson{.key = {"alice", counting_from<MessageId>(1)},
                      .changed_at = Time(std::chrono::seconds(9)),
                      .min_hash = MinHash::of(sample_features()),
                      .sizes = counting_from<FieldSizes>(300),
                      .teaching = teaching,
                      .earlier = {Teaching{.training = true}}};
  const std::string record = records::encode(lesson);
  EXPECT_EQ(checksum_of(record), 16892658015042478517U);
  EXPECT_TRUE(records::decode_lesson(record) == lesson);
}

TEST(ReleasedRecords, FeaturesAndTraffic) {
  EXPECT_EQ(checksum_of(records::encode(sample_features())), 14298803988734825648U);
  EXPECT_EQ(checksum_of(records::encode(TrafficPrior{0.5, 3, 2, 1.25})), 7830253829009677782U);
}

TEST(ReleasedRecords, CountsOfTheSiteAndOfAUser) {
  const std::string changes = records::encode(
      {{"", Label::ham, counting_from<Weights>(1)}, {"alice", Label::spam, counting_from<Weights>(50)}},
      sample_features());
  EXPECT_EQ(checksum_of(changes), 16333330658376390279U);
  CountTable counts;
  records::replay_count_changes(changes, counts);
  std::vector<CountTable::Entry> entries = records::decode_counts(records::encode(counts.slots()));
  std::ranges::sort(entries, {}, &CountTable::Entry::key);
  EXPECT_EQ(checksum_of(records::encode(entries)), 10424807914583044391U);
}

}  // namespace
}  // namespace junkd
