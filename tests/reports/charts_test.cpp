#include "reports/render/charts.h"

#include <gmock/gmock.h>

#include "reports/provocation.h"
#include "reports/render/render.h"
#include "tests/common/sample.h"
#include "tests/reports/page_fixture.h"

namespace gb10 {
namespace {

using testing::ElementsAre;

TEST(Charts, PlaceEachCaseByItsParameters) {
  const std::vector<Chart> charts = chartsOf(reportWithEveryChart());
  ASSERT_EQ(charts.size(), 4);
  const Grid& map = charts[1].grids.at(0);
  EXPECT_EQ(charts[1].grids.at(1).title, "Shape, 1024 B");
  EXPECT_THAT(map.rows, ElementsAre("none", "1", "2", "3", "4", "5", "6", "7", "8"));
  EXPECT_EQ(map.columns.at(3), "128");
  EXPECT_EQ(map.cells.at({1, 1}).shade, Shade::kFail);
  EXPECT_EQ(map.cells.at({1, 2}).shade, Shade::kWorks);

  const Grid& ladder = charts[2].grids.at(0);
  EXPECT_EQ(ladder.cells.size(), 2);
  EXPECT_EQ(ladder.cells.at({0, 1}).shade, Shade::kRefused);
  EXPECT_THAT(ladder.notes, ElementsAre("NOT_FOUND"));

  const Grid& matrix = charts[3].grids.at(0);
  EXPECT_EQ(matrix.cells.at({0, 0}).shade, Shade::kAccepted);
  EXPECT_EQ(matrix.cells.at({0, 1}).shade, Shade::kRoutine);
}

TEST(Charts, LoseNoCaseAndHideNoFailureInAWideSweep) {
  Report report = sampleReport(1024);
  for (size_t i = 0; i < report.cases.size(); ++i)
    report.cases[i].params = {{"block", i + 1}, {"cluster", 0}, {"smem", 0}};
  makeFail(report.cases[40]);
  const Grid grid = chartsOf(report).at(1).grids.at(0);
  ASSERT_EQ(grid.columns.size(), 32);
  EXPECT_EQ(grid.axes.columns, "threads in a block");
  EXPECT_EQ(grid.columns[1], "33-64");
  EXPECT_EQ(grid.cells.at({0, 1}).shade, Shade::kFail);
  for (const auto& [place, cell] : grid.cells) EXPECT_EQ(cell.cases.size(), 32);
}

TEST(Charts, NeverShowWrongOutputAsRightThoughItWasExpected) {
  Report report = sampleReport(1);
  makeFail(report.cases[0]);
  report.cases[0].verdict = Verdict::kObserved;
  report.cases[0].agrees = true;
  EXPECT_EQ(shadeOf(report, report.cases[0]), Shade::kDisagrees);
  EXPECT_THAT(renderMarkdown(report), testing::HasSubstr("word 3 is 0, not 7"));
}

TEST(Charts, NeverShowAnUnprovokedOrderingAsProven) {
  Report report = sampleReport(1);
  report.cases[0].measurements.set(kNotProvoked, "release");
  EXPECT_EQ(shadeOf(report, report.cases[0]), Shade::kNotProvoked);
}

TEST(Charts, MapAFailureOfAnySuiteAlongTheParametersThatTell) {
  Report report = sampleReport(1);
  for (int i = 0; i < 600; ++i) {
    report.cases.push_back(
        sampleCase("user", "FileSaxpy", std::to_string(i),
                   {{"align", i % 2}, {"block", i / 2 % 3}, {"fixed", 1}, {"n", i / 6}}));
    if (i / 6 == 77 && i / 2 % 3 == 1) makeFail(report.cases.back());
  }
  const std::vector<Grid> grids = chartsOf(report).at(0).grids;
  ASSERT_EQ(grids.size(), 1);
  const Grid& map = grids[0];
  EXPECT_EQ(map.title, "user/FileSaxpy");
  EXPECT_EQ(map.axes.rows, "n");
  EXPECT_EQ(map.axes.columns, "block");
  EXPECT_THAT(map.rows, ElementsAre("77", "all others"));
  size_t cases = 0;
  for (const auto& [place, cell] : map.cells) {
    EXPECT_EQ(cell.shade == Shade::kFail, place.first == 0 && place.second == 1);
    cases += cell.cases.size();
  }
  EXPECT_EQ(cases, 600);
}

TEST(Charts, HideNoFailureWhereThereAreManyValuesOrNoParameters) {
  Report report = sampleReport(0);
  report.cases.push_back(sampleCase("health", "Clock", "only"));
  for (int i = 0; i < 100; ++i)
    report.cases.push_back(sampleCase("math", "Rounded", std::to_string(i), {{"op", i}}));
  for (CaseResult& result : report.cases) makeFail(result);
  const std::vector<Grid> grids = chartsOf(report).at(0).grids;
  EXPECT_EQ(grids.at(0).cells.at({0, 0}).shade, Shade::kFail);
  ASSERT_EQ(grids.at(1).rows.size(), 25);
  EXPECT_EQ(grids[1].cells.at({24, 0}).shade, Shade::kFail);
  EXPECT_EQ(grids[1].cells.at({24, 0}).cases.size(), 76);
}

}  // namespace
}  // namespace gb10
