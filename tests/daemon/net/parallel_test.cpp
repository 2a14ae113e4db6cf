#include "daemon/net/parallel.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <vector>

namespace junkd {
namespace {

TEST(Parallel, RunsEachTaskOnceAlsoInsideATask) {
  constexpr std::size_t side = 200;
  std::vector<int> calls(side * side);
  for_each_in_parallel(side, [&](std::size_t row) {
    for_each_in_parallel(side, [&](std::size_t column) { ++calls[row * side + column]; });
  });
  EXPECT_THAT(calls, testing::Each(1));
  for_each_in_parallel(0, [](std::size_t) { FAIL(); });
}

TEST(Parallel, ThrowsWhatATaskThrew) {
  const auto failing = [](std::size_t index) {
    if (index % 100 == 99) throw std::range_error("as asked");
  };
  EXPECT_THROW(for_each_in_parallel(1000, failing), std::range_error);
}

}  // namespace
}  // namespace junkd
