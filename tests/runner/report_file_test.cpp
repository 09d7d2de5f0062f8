#include "reports/report_file.h"

#include <gtest/gtest.h>

#include "tests/common/runs.h"

namespace gb10 {
namespace {

TEST(ReportFile, ReadsBackAsItWasWritten) {
  Sandbox box;
  box.useStandIn("block33=fault");
  box.cts(baselineRun({"--repeat", "2"}));
  EXPECT_EQ(reportToJson(readReport(box.path("report.json"))), box.read("report.json"));
}

}  // namespace
}  // namespace gb10
