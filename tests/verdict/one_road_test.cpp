// A verdict is the same whichever program runs the case.

#include <algorithm>

#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/json_reader.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class EveryWayToRun : public testing::Test {
 protected:
  /// The verdict of one case under `run`, CTest and the GoogleTest program, each with whether it
  /// exited with 0, if they agree.
  std::string verdictOf(const std::string& id) {
    const auto inReport = [&](const ProcessResult& ran, const std::string& path) {
      const Report report = readReport(box.path(path));
      const CaseResult& result = *std::ranges::find(report.cases, id, &CaseResult::id);
      return describe(ran, nameOf(result.verdict));
    };
    const std::string probe = id.substr(0, id.find('.'));
    const std::string byRun =
        inReport(box.cts({"run", "--filter", probe + ".*", "--report", "r.json"}), "r.json");
    box.cts({"ctest-dir", "folder"});
    // A shell sets PWD, as the user's does.
    const std::string byCtest =
        inReport(box.run({"sh", "-c", "ctest --test-dir folder -R $0", probe + '$'}),
                 "folder/reports/report.json");
    const ProcessResult bare = box.run({buildFolder() / "bin/gb10-cts-suites",
                                        "--gtest_filter=" + id, "--gtest_output=json:g.json"});
    const JsonReader suite = JsonReader::open(box.path("g.json")).at("testsuites").items().at(0);
    EXPECT_EQ(byCtest, byRun);
    EXPECT_EQ(describe(bare, suite.at("testsuite").items().at(0).textOr("verdict")), byRun);
    return byRun;
  }

  static std::string describe(const ProcessResult& ran, std::string_view verdict) {
    return std::string(verdict) + (ran.status.code == 0 ? ", green" : ", red");
  }

  Sandbox box;
};

TEST_F(EveryWayToRun, AppliesKnownIssues) {
  box.write("known.json", R"({"format_version": 1, "known_issues": [{"cases": "*/block33",
      "outcome": "wrong_output", "stage": "compare", "bug": "https://example.com/1", "scope": {"sm": 121, "toolkit_from": 13}}]})");
  box.useStandIn("block33=wrong");
  EXPECT_EQ(verdictOf("launch/Baseline.Run/block33"), "fail, red");
  box.options.environment["GB10_CTS_KNOWN_ISSUES"] = "known.json";
  EXPECT_EQ(verdictOf("launch/Baseline.Run/block33"), "known_issue, green");
  box.useStandIn();
  EXPECT_EQ(verdictOf("launch/Baseline.Run/block33"), "fail, red");
}

TEST_F(EveryWayToRun, FailsADisagreementOnlyWhenStrict) {
  const std::string id = "launch/IllegalBlock.Run/block1025_grid1_cluster0_smem0";
  box.useStandIn();
  box.options.environment["GB10_CTS_STRICT"] = "1";
  EXPECT_EQ(verdictOf(id), "observed, green");
  box.useStandIn("cuLaunchKernelEx=701");
  EXPECT_EQ(box.cts({"run", "--filter", id}).status.code, 1);
  box.options.environment["GB10_CTS_STRICT"] = "0";
  EXPECT_EQ(box.cts({"run", "--filter", id}).status.code, 0);
  const ProcessResult strict = box.cts({"run", "--filter", id, "--strict"});
  EXPECT_EQ(strict.status.code, 1);
  EXPECT_THAT(strict.output, testing::ContainsRegex("gb10-cts run --filter .* --strict"));
  EXPECT_EQ(box.run({buildFolder() / "bin/gb10-cts-suites", "--gtest_filter=" + id, "--strict"})
                .status.code,
            1);
}

TEST_F(EveryWayToRun, ReportsAnErratumAndPassesWhenStrict) {
  const ProcessResult ran = box.cts({"run", "--offline", "--strict", "--details", "--filter",
                                     "*featureMmaSyncF8f6f4E4m3_*", "--report", "r.json"});
  EXPECT_EQ(ran.status.code, 0);
  EXPECT_THAT(ran.output, HasSubstr("Erratum ptxas-takes-f8f6f4-before-sm120"));
  const Report report = readReport(box.path("r.json"));
  EXPECT_EQ(
      std::ranges::count(report.cases, "ptxas-takes-f8f6f4-before-sm120", &CaseResult::erratum), 4);
  EXPECT_EQ(report.count(Verdict::kKnownIssue), 4);
  EXPECT_EQ(schemaErrors(box.path("r.json")), "");
}

}  // namespace
}  // namespace gb10
