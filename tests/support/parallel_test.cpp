#include "support/parallel.h"

#include <atomic>
#include <stdexcept>
#include <vector>

#include <gmock/gmock.h>
#include <sched.h>

namespace gb10 {
namespace {

TEST(ParallelFor, ReachesEachIndexOnceAlsoWhenLoopsNest) {
  constexpr size_t kSide = 200;
  std::vector<std::atomic<int>> visits(kSide * kSide);
  parallelFor(0, [&](size_t) { ++visits[0]; });
  parallelFor(kSide, [&](size_t row) {
    parallelFor(kSide, [&](size_t column) { ++visits[row * kSide + column]; });
  });
  EXPECT_THAT(std::vector<int>(visits.begin(), visits.end()), testing::Each(1));
}

TEST(ParallelFor, RethrowsAFailureOnlyWhenNoWorkIsUnderWay) {
  for (int round = 0; round < 2000; ++round) {
    std::atomic<int> underWay = 0;
    const auto work = [&](size_t index) {
      if (index == 5) throw std::range_error("five");
      ++underWay;
      sched_yield();
      --underWay;
    };
    ASSERT_THROW(parallelFor(64, work), std::range_error);
    ASSERT_EQ(underWay, 0);
  }
}

}  // namespace
}  // namespace gb10
