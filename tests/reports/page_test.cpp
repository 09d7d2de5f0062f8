#include <gmock/gmock.h>

#include "reports/render/charts.h"
#include "reports/render/render.h"
#include "support/text.h"
#include "tests/support/sample.h"
#include "tests/support/sandbox.h"

namespace gb10 {
namespace {

using testing::ElementsAre;

Report reportWithEveryChart() {
  Report report = sampleReport(576);
  makeFail(report.cases[33]);
  CaseResult rung = sampleCase("retarget", "GateLadder", "a",
                               {{"kernel", "tcgen05"}, {"from", "sm_100a"}, {"rung", "smByte"}});
  rung.outcome = Outcome::kRefused;
  rung.stage = Stage::kFunction;
  rung.cudaError = "CUDA_ERROR_NOT_FOUND";
  report.cases.push_back(rung);
  for (const char* const target : {"sm_90a", "sm_121a"}) {
    report.cases.push_back(sampleCase("toolchain", "Instruction", target,
                                      {{"feature", "cp.async.bulk"}, {"target", target}}));
  }
  report.cases.back().records.set("result", "syscall");
  report.probes["toolchain/Instruction"].needsGpu = false;
  return report;
}

TEST(Charts, PlaceEachCaseByItsParameters) {
  const std::vector<Chart> charts = chartsOf(reportWithEveryChart());
  ASSERT_EQ(charts.size(), 3);
  const Grid& map = charts[1].grids.at(0);
  EXPECT_EQ(charts[1].grids.at(1).title, "Shape, 1024 B");
  EXPECT_THAT(map.rows, ElementsAre("none", "1", "2", "3", "4", "5", "6", "7", "8"));
  EXPECT_EQ(map.columns.at(3), "128");
  EXPECT_EQ(map.cells.at({1, 1}).shade, Shade::kFail);
  EXPECT_EQ(map.cells.at({1, 2}).shade, Shade::kWorks);

  const Grid& ladder = charts[0].grids.at(0);
  EXPECT_EQ(ladder.cells.size(), 2);
  EXPECT_EQ(ladder.cells.at({0, 1}).shade, Shade::kRefused);
  EXPECT_THAT(ladder.notes, ElementsAre("NOT_FOUND"));

  const Grid& matrix = charts[2].grids.at(0);
  EXPECT_EQ(matrix.cells.at({0, 0}).shade, Shade::kAccepted);
  EXPECT_EQ(matrix.cells.at({0, 1}).shade, Shade::kRoutine);
}

TEST(Charts, LoseNoCaseAndHideNoFailureInAWideSweep) {
  Report report = sampleReport(1024);
  for (size_t i = 0; i < report.cases.size(); ++i)
    report.cases[i].params = {{"block", i + 1}, {"cluster", 0}, {"smem", 0}};
  makeFail(report.cases[40]);
  const Grid grid = chartsOf(report).at(0).grids.at(0);
  ASSERT_EQ(grid.columns.size(), 32);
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

class Page : public testing::Test {
 protected:
  void SetUp() override {
    if (!isInstalled("chromium")) GTEST_SKIP() << "chromium is not installed";
  }

  /// Opens the page, runs `script` in it as a reader's clicks would, and gives what that say()s.
  std::vector<std::string> drive(const Report& report, const std::string& script) {
    sandbox_.write("page.html", renderHtml(report) + R"(<script>
      const said = [];
      const say = (value) => said.push(value);
      const all = (selector) => [...document.querySelectorAll(selector)];
      const text = (selector) => document.querySelector(selector).textContent;
      const type = (words) => { all('#search')[0].value = words; all('#search')[0].dispatchEvent(new Event('input')); };
      try {)" + script + R"(} catch (error) { say(error); }
      document.documentElement.textContent = `\nSAID\n${said.join('\n')}\nSAID\n`;
      </script>)");
    const ProcessResult browser = sandbox_.run(
        {"chromium", "--headless", "--no-sandbox", "--disable-gpu",
         "--disable-background-networking", "--user-data-dir=" + sandbox_.path("profile").string(),
         "--dump-dom", "file://" + sandbox_.path("page.html").string()});
    const std::vector<std::string> lines = split(browser.output, '\n');
    const auto first = std::ranges::find(lines, "SAID");
    if (first == lines.end()) return {browser.errors};
    return {first + 1, std::find(first + 1, lines.end(), "SAID")};
  }

  Sandbox sandbox_;
};

TEST_F(Page, ShowsTheRunAndLeadsToEachCase) {
  const Report report = reportWithEveryChart();
  const std::string script = R"(
    say(text('#verdict'));
    say(all('nav a').map((link) => link.textContent));
    say(text('.capability'));
    say(all('#launch button').length);
    say(text('#found'));
    type('N57 launch/shape'); say(text('#found'));
    type('not_found'); say(text('#found'));
    all('#launch button.fail')[0].click();
    say(text('#list details[open] .replay'));
    say(text('#list details[open] dl').includes('cuLaunchKernelEx: CUDA_SUCCESS'));
    all('#scope')[0].click(); all('#more')[0].click();
    say(all('#list details').length);)";
  EXPECT_THAT(drive(report, script),
              ElementsAre("fail",
                          "Needs attention,Capabilities,Retarget ladder,Launch shapes,Instructions "
                          "by target,Cases,Environment",
                          "×launchwrong575/576", "576", "579 cases", "7 cases", "1 case",
                          report.replayCommand(report.cases[33]), "true", "100"));
}

TEST_F(Page, KeepsTextTextAndNeedsNothingElse) {
  Report report = reportWithEveryChart();
  report.cases.erase(report.cases.begin(), report.cases.begin() + 570);
  report.cases.back().params.set("feature", kHostileText);
  makeFail(report.cases[0]);
  plantEverywhere(report, kHostileText);
  report.probes["launch/" + kHostileText].source = "javascript:alert(1)";
  const std::string script = R"(
    all('summary').forEach((summary) => summary.click());
    say(all('#list dl').length);
    say(all('script').length);
    say(all('[src], [onerror], link, a:not([href^="#"])').length);
    say(document.title.startsWith('gb10-cts'));
    say(['h1', '#caveats', '#attention', '#capabilities', '#list', '#environment'].every(
        (part) => text(part).includes('<img src=x onerror=')));)";
  EXPECT_THAT(drive(report, script), ElementsAre("9", "3", "0", "true", "true"));
}

}  // namespace
}  // namespace gb10
