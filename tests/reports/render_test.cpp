#include "reports/render/render.h"

#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "tests/common/sample.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Report mixedReport() {
  Report report = sampleReport(8);
  makeFail(report.cases[6]);
  makeFail(report.cases[7]);
  report.cases[1].verdict = Verdict::kObserved;
  report.cases[1].agrees = false;
  report.cases[2].verdict = Verdict::kKnownIssue;
  report.cases[3].verdict = Verdict::kUnsupported;
  report.cases[4].verdict = Verdict::kNotRun;
  return report;
}

Report hostileReport(const std::string& text = kHostileText) {
  Report report = mixedReport();
  plantEverywhere(report, text);
  return report;
}

TEST(Markdown, PutsFailuresFirstWithTheirEvidence) {
  const Report report = mixedReport();
  const std::string text = renderMarkdown(report);
  EXPECT_THAT(text, StartsWith("# gb10-cts: fail, wrong output in `launch/Shape`, on `Sample GPU "
                               "(12.1)`, driver `580.95.05`\n"));
  EXPECT_EQ(text.find("\n## "), text.find("\n## Failures (2)"));
  for (const char* const part :
       {"word 3 is 0, not 7", "cuLaunchKernelEx: CUDA_SUCCESS", "Run/n7", "580.95.05",
        "Known issues (1)", "no failure (1)", "Not run (1)"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
  EXPECT_THAT(text, HasSubstr(report.replayCommand(report.cases[6])));
}

TEST(Markdown, FoldsSuccessfulCallsAwayAndGivesTheSenderNoAdvice) {
  Report report = mixedReport();
  report.cases[6].reason += ". Load 7 saw it first.";
  report.cases[6].advice = report.cases[1].advice = {"Replay the case."};
  report.cases[6].driverCalls.emplace_back("cuCtxSynchronize: CUDA_ERROR_LAUNCH_FAILED");
  report.stop("The run stopped", EnvironmentError("it was interrupted", "Go on with --resume"));
  report.health = {.notes = {"It is slow."}, .advice = {"Check the cooling."}};
  const std::string text = renderMarkdown(report);
  const std::string shown = text.substr(0, text.find("<details>"));
  EXPECT_THAT(shown, testing::AllOf(HasSubstr("word 3 is 0, not 7. Load 7 saw it first."),
                                    HasSubstr("LAUNCH_FAILED"), HasSubstr("it was interrupted"),
                                    Not(HasSubstr("CUDA_SUCCESS"))));
  for (const char* const advice : {"Replay the case", "cooling", "--resume"}) {
    EXPECT_THAT(text, Not(HasSubstr(advice)));
    EXPECT_THAT(renderText(report), HasSubstr(advice));
  }
}

TEST(Markdown, FitsAnIssueWhateverTheReportHolds) {
  Report report = sampleReport(1200);
  plantEverywhere(report, std::string(400, '|') + std::string(2000, '`'));
  for (size_t i = 0; i < report.cases.size(); ++i) {
    CaseResult& result = report.cases[i];
    result.suite = result.feature = std::to_string(i) + result.feature;
    result.verdict = kVerdicts[i % std::size(kVerdicts)];
    result.agrees = false;
    report.environment["host"].set(result.suite, result.reason);
  }
  const std::string text = renderMarkdown(report);
  EXPECT_LE(text.size(), kMaxMarkdownBytes);
  for (const char* const part : {"Failures (200)", "more, in the JSON report", "## Environment"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Markdown, KeepsTextText) {
  if (!isInstalled("cmark-gfm")) GTEST_SKIP() << "cmark-gfm, GitHub's parser, is not installed";
  const Sandbox sandbox;
  const auto tagsOf = [&](const Report& report) {
    sandbox.write("issue.md", renderMarkdown(report));
    return sandbox
        .run({"sh", "-c", "cmark-gfm --unsafe -e table -e autolink issue.md | grep -o '<[^>]*>'"})
        .output;
  };
  const std::string plain = tagsOf(hostileReport("plain"));
  EXPECT_THAT(plain, HasSubstr("<table>"));
  EXPECT_EQ(tagsOf(hostileReport()), plain);
  EXPECT_EQ(tagsOf(hostileReport(std::string(90, '`') + "<b>")), plain);
}

TEST(Junit, CountsEachVerdictAndClaimsNoPassThatWasNotOne) {
  const std::string xml = renderJunit(mixedReport());
  EXPECT_THAT(
      xml,
      HasSubstr(R"(<testsuites name="gb10-cts" tests="8" failures="2" errors="1" skipped="3")"));
  EXPECT_THAT(xml, HasSubstr(R"(<failure type="wrong_output" message="word 3 is 0, not 7">)"));

  Report stopped = sampleReport(1);
  stopped.stopReason = "interrupted";
  EXPECT_THAT(renderJunit(stopped), HasSubstr(R"(<error type="not_run" message="interrupted"/>)"));
}

TEST(Junit, KeepsTextText) {
  if (!isInstalled("xmllint")) GTEST_SKIP() << "xmllint is not installed";
  const Sandbox sandbox;
  const auto query = [&](const Report& report, const std::string& path) {
    sandbox.write("junit.xml", renderJunit(report));
    const ProcessResult result = sandbox.run({"xmllint", "--xpath", path, "junit.xml"});
    EXPECT_EQ(result.errors, "");
    return result.output;
  };
  EXPECT_EQ(query(hostileReport(kHostileText + "\uFFFF"), "count(//*|//@*)"),
            query(hostileReport("plain"), "count(//*|//@*)"));
  EXPECT_THAT(query(hostileReport(), "string(//failure/@message)"),
              StartsWith(kHostileText.substr(0, kHostileText.find('\x01'))));
}

TEST(RenderCommand, TakesTheFormatFromTheOptionOrTheName) {
  const Sandbox sandbox;
  writeReport(sandbox.path("r.json"), mixedReport());
  EXPECT_THAT(sandbox.cts({"render", "r.json"}).output, StartsWith("# gb10-cts"));
  EXPECT_THAT(sandbox.cts({"render", "r.json", "--format", "junit"}).output, StartsWith("<?xml"));
  EXPECT_EQ(sandbox.cts({"render", "r.json", "-o", "out/page.HTML"}).status.code, 0);
  EXPECT_THAT(sandbox.read("out/page.HTML"), StartsWith("<!DOCTYPE html>"));

  const ProcessResult unknown = sandbox.cts({"render", "r.json", "--format", "pdf"});
  EXPECT_EQ(unknown.status.code, 2);
  EXPECT_THAT(unknown.errors, HasSubstr("'pdf' is not markdown, html, junit or text"));
}

TEST(RenderCommand, NeverReplacesItsInput) {
  const Sandbox sandbox;
  writeReport(sandbox.path("r.json"), mixedReport());
  EXPECT_EQ(sandbox.cts({"render", "r.json", "-o", "./r.json"}).status.code, 2);
  EXPECT_THAT(sandbox.read("r.json"), Not(StartsWith("#")));
}

}  // namespace
}  // namespace gb10
