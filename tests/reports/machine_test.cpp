// What a report says of the machine itself: its Xids, its hardware and its toolkit's release.

#include <gmock/gmock.h>

#include "reports/diff/diff.h"
#include "reports/render/details.h"
#include "reports/render/render.h"
#include "reports/render/summary.h"
#include "reports/report_file.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string summaryText(const Report& report) { return textOf(summaryOf(report)); }

Report withXid(uint64_t code) {
  Report report = sampleReport(2);
  report.xids = {{code, report.cases[0].id}};
  return report;
}

TEST(Xids, ANewOneIsARegressionWithANextStep) {
  for (const uint64_t code : {13, 48}) {
    const Report before = sampleReport(2);
    const Report after = withXid(code);
    const ReportDiff diff = diffReports(before, after);
    EXPECT_EQ(diff.verdict(), RunVerdict::kFail);
    EXPECT_THAT(describeDiff(diff, false),
                AllOf(HasSubstr("Xid " + std::to_string(code)), Not(HasSubstr("equal"))));
    EXPECT_THAT(summaryText(after), Not(HasSubstr("Nothing to do")));
    EXPECT_EQ(diffReports(after, after).verdict(), RunVerdict::kPass);
  }
}

TEST(Xids, ACaseThatFaultedExplainsItsOwnButNoGraveOne) {
  for (const uint64_t code : {13, 48}) {
    Report report = withXid(code);
    makeFail(report.cases[0], Outcome::kFault);
    report.cases[0].verdict = Verdict::kKnownIssue;
    report.settings.strict = true;
    Report before = report;
    before.xids.reset();
    const RunVerdict right = code == 13 ? RunVerdict::kPass : RunVerdict::kFail;
    EXPECT_EQ(report.verdict(), right);
    EXPECT_EQ(diffReports(before, report).verdict(), right);
    report.xids->front().caseId = report.cases[1].id;
    EXPECT_EQ(report.verdict(), RunVerdict::kFail);
  }
}

TEST(Xids, ARunThatFailsForOneIsRedInJunit) {
  EXPECT_THAT(renderJunit(withXid(79)),
              AllOf(HasSubstr("failures=\"1\""), HasSubstr("fell off the bus")));
  EXPECT_THAT(renderJunit(withXid(13)), Not(HasSubstr("<failure")));
}

TEST(Hardware, ThatIsLostIsARegression) {
  const auto having = [](int multiprocessors, int gibibytes) {
    Report report = sampleReport(1);
    report.environment["device"].set("multiprocessors", multiprocessors);
    report.environment["device"].set("memory_gib", gibibytes);
    return report;
  };
  EXPECT_EQ(diffReports(having(48, 119), having(46, 119)).verdict(), RunVerdict::kFail);
  EXPECT_EQ(diffReports(having(48, 119), having(48, 59)).verdict(), RunVerdict::kFail);
  EXPECT_EQ(diffReports(having(48, 121), having(48, 119)).verdict(), RunVerdict::kPass);
  EXPECT_EQ(diffReports(having(46, 59), having(48, 119)).verdict(), RunVerdict::kPass);
}

TEST(BadReleases, AreNamedWithTheWayOut) {
  for (const char* const tool : {"nvcc", "nvrtc"}) {
    Report report = sampleReport(1);
    report.environment["toolkit"].set(tool, "13.2.78");
    const auto namesIt =
        AllOf(HasSubstr("CUDA 13.2.78 is reported to"), HasSubstr("a pass does not clear it"),
              HasSubstr("13.2.86 or later"));
    EXPECT_THAT(summaryText(report), namesIt);
    EXPECT_THAT(renderHtml(report), namesIt);
    report.environment["toolkit"].set(tool, "13.2.86");
    EXPECT_THAT(summaryText(report), HasSubstr("Nothing to do"));
  }
}

TEST(BadReleases, TheDetailsSayWhichPatternsTheRecordedRunSawFail) {
  const Report report = readReport(sourceFolder() / "reports/recorded/h200.json.gz");
  std::vector<std::string> wrong;
  for (const CaseResult& result : report.cases) {
    if (result.probe == "ReportedPattern" && result.outcome == Outcome::kWrongOutput)
      wrong.push_back(result.params.text("pattern"));
  }
  ASSERT_EQ(wrong.size(), 1);
  EXPECT_THAT(detailsText(report), HasSubstr("seen to fail: " + wrong[0] + '.'));
}

}  // namespace
}  // namespace gb10
