// The commands on the page and the terminal, run as they are printed.

#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"
#include "tests/reports/page_fixture.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

/// The rest of the line on which `start` first stands.
std::string lineFrom(const std::string& text, std::string_view start) {
  const size_t first = text.find(start);
  return first == std::string::npos ? "" : text.substr(first, text.find('\n', first) - first);
}

TEST_F(Page, ReplaysAFailureAndMakesItsTextWithoutTheRunsReport) {
  sandbox_.useStandIn("block33=wrong");
  const ProcessResult ran = paste("gb10-cts run --filter 'launch/Baseline.*' --seed 5");
  ASSERT_EQ(paste("gb10-cts render gb10-cts-report.json -o page.html").status.code, 0);
  expectInBrowser(R"js(
    const commands = texts('#next .replay');
    take(...commands);
    same(texts('.group .replay'), [commands[0]]);
    click(one('.group a'));
    same(texts('#list .replay'), commands);)js");
  ASSERT_EQ(taken_.size(), 2);
  EXPECT_EQ(lineFrom(ran.output, "gb10-cts run"), taken_[0]);

  EXPECT_EQ(paste(taken_[0]).status.code, 1);
  EXPECT_EQ(paste(lineFrom(ran.output, "gb10-cts render")).status.code, 0);
  EXPECT_THAT(sandbox_.read("issue.md"), HasSubstr("5 planned, 4 pass, 1 fail"));
  std::filesystem::remove(sandbox_.path("gb10-cts-report.json"));
  EXPECT_EQ(paste(taken_[1]).status.code, 0);
  EXPECT_THAT(sandbox_.read("issue.md"),
              testing::AllOf(HasSubstr("1 planned, 1 fail"), HasSubstr("block33")));
}

TEST_F(Page, ResumesAnIncompleteRunEvenAfterAReplay) {
  sandbox_.useStandIn("block33=break");
  sandbox_.write("known.json", R"({"format_version": 1, "known_issues": []})");
  std::filesystem::create_directory(sandbox_.path("out"));
  const std::string path = "out/it's <b> & more.json";
  const ProcessResult ran = sandbox_.cts(
      {"run", "--suite", "launch", "--filter", "*/Baseline.*", "--seed", "7", "--timeout", "90.5",
       "--strict", "--label", "rack 2", "--known-issues", "known.json", "--report", path});
  ASSERT_EQ(ran.status.code, 3) << ran.errors;
  ASSERT_EQ(sandbox_.cts({"render", path, "-o", "page.html"}).status.code, 0);
  expectInBrowser("take(...texts('#next .replay')); holds(text('#next'), 'To go on');");
  ASSERT_EQ(taken_.size(), 3);
  EXPECT_EQ(lineFrom(ran.output, "gb10-cts run --resume"), taken_[0]);

  std::filesystem::remove(sandbox_.path("stand-in-break"));
  sandbox_.useStandIn();
  EXPECT_EQ(paste(taken_[1]).status.code, 0);
  const ProcessResult resumed = paste(taken_[0]);
  EXPECT_EQ(resumed.status.code, 1) << resumed.errors;
  EXPECT_EQ(readReport(sandbox_.path(path)).count(Verdict::kPass), 4);
  EXPECT_EQ(lineFrom(resumed.output, "--resume"), "");
}

TEST(Resume, IsGivenWithTheFoldersThatAReportLeavesOut) {
  Sandbox box;
  box.useStandIn("block33=break");
  std::filesystem::create_directory(box.path("lists"));
  box.write("lists/known.json", R"({"format_version": 1, "known_issues": []})");
  const std::string command = lineFrom(
      box.cts(baselineRun({"--known-issues", "lists/known.json"})).errors, "gb10-cts run --resume");
  std::filesystem::remove(box.path("stand-in-break"));
  box.useStandIn();
  box.run({"sh", "-c", "PATH=$0:$PATH; " + command, buildFolder() / "bin"});
  EXPECT_EQ(readReport(box.path("report.json")).count(Verdict::kPass), 4) << command;
}

TEST(Resume, IsNotOfferedForARunThatLeftNothingToGoOnWith) {
  const Sandbox withoutGpu;
  const ProcessResult ran = withoutGpu.cts(baselineRun());
  EXPECT_EQ(ran.status.code, 3);
  EXPECT_EQ(lineFrom(ran.output, "--resume"), "");
}

}  // namespace
}  // namespace gb10
