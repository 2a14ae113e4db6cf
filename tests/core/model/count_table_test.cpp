#include "core/model/count_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace junkd {
namespace {

Tally tally_of(const CountTable& table, Feature feature, Feature salt = 0) {
  Tally tally;
  table.sum_into({&feature, 1}, salt, {&tally, 1});
  return tally;
}

TEST(CountTable, AgreesWithAMapThroughGrowthAndRemoval) {
  std::mt19937 random(1);
  // Keys at both ends of the range crowd together and wrap around the end of the array.
  std::vector<Feature> keys(12'000);
  for (Feature i = 0; i < keys.size(); ++i) keys[i] = i < 300 ? i - 150 : static_cast<Feature>(random());
  CountTable table;
  std::map<Feature, Tally> expected;
  for (int step = 0; step < 60'000; ++step) {
    const Feature key = keys[random() % keys.size()];
    const Label label = both_labels[random() % 2];
    std::uint32_t& count = expected[key][label];
    const auto amount = count > 0 && random() % 3 > 0 ? -static_cast<std::int32_t>(count) : 7;
    table.add({&key, 1}, 0, label, amount);
    count += static_cast<std::uint32_t>(amount);
  }
  for (const auto& [key, tally] : expected) ASSERT_EQ(tally_of(table, key), tally) << key;
  std::erase_if(expected, [](const auto& entry) { return entry.second == Tally{}; });
  EXPECT_EQ(table.size(), expected.size());
}

TEST(CountTable, KeepsSaltsApart) {
  const Feature feature = 42;
  CountTable table;
  table.add({&feature, 1}, 0xABCD0000, Label::spam, 5);
  EXPECT_EQ(tally_of(table, feature), Tally{});
  EXPECT_EQ(tally_of(table, feature, 0xABCD0000), (Tally{0, 5}));
}

TEST(CountTable, ComparesEntriesAndNotCapacity) {
  const std::array<Feature, 3> features = {1, 2, 0xFFFFFFFF};
  CountTable small;
  small.add(features, 0, Label::ham, 3);
  CountTable large = small.with_room_for(100'000);
  EXPECT_TRUE(small == large);
  large.add({features.data(), 1}, 0, Label::ham, 1);
  EXPECT_FALSE(small == large);
}

}  // namespace
}  // namespace junkd
