#include <gmock/gmock.h>

#include "fixtures/conv/conv_layout.h"
#include "support/json_reader.h"
#include "tools/bench/bench_report.h"

namespace gb10 {
namespace {

using testing::ElementsAre;

TEST(SparseMemory, CoversExtentsWithWholePagesOnBothSidesOfZero) {
  EXPECT_THAT(coveringPages({{95, 101}, {-11, -10}, {50, 50}, {0, 10}, {10, 11}, {3, 4}}, 10),
              ElementsAre(Extent{-20, -10}, Extent{0, 20}, Extent{90, 110}));
}

TEST(RowLayout, JoinsNeighbouringRows) {
  EXPECT_THAT((RowLayout{3, 2, 2}.runs(4)), ElementsAre(Extent{0, 48}));
  EXPECT_THAT((RowLayout{3, 2, 2, 3, 7}.runs(2)), ElementsAre(Extent{0, 12}, Extent{14, 26}));
}

TEST(RowLayout, KnowsWhereEachKindOfWrapLands) {
  constexpr int64_t kStride = (int64_t{7} << 29) + (int64_t{1} << 32);
  std::vector<int64_t> starts;
  for (const Extent& run : RowLayout{1, 2, 1, kStride}.wrappedRuns(4))
    starts.push_back(run.begin >> 30);
  EXPECT_THAT(starts, testing::IsSupersetOf({14, -2, 2}));
}

TEST(BenchReport, MeasuresAgainstTheFasterCopy) {
  const ConvTiming timing{{.operation = {kBf16, {4, 8, 2, 1}}},  4'000'000, 3, 12, 9,
                          {{"tuned", "", 10}, {"user", "wrong"}}};
  EXPECT_THAT(benchLines(timing),
              testing::ContainsRegex("tuned +10.00 +400.0 +90.0%\n.*user +FAILED: wrong"));
  const JsonReader result =
      JsonReader::parse(benchJson("GPU", "580", {timing}), "JSON").at("results").items().at(0);
  EXPECT_EQ(result.at("copy").at("time_us").number(), 9);
  EXPECT_DOUBLE_EQ(result.at("kernels").items().at(0).at("share_of_copy").number(), 0.9);
}

}  // namespace
}  // namespace gb10
