#include "tests/reports/page_fixture.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/render/render.h"
#include "support/files.h"
#include "support/json_reader.h"
#include "support/text.h"
#include "tests/common/sample.h"

namespace gb10 {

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
  describeProbes(report);
  report.probes["toolchain/Instruction"].needsGpu = false;
  return report;
}

void Page::SetUp() {
  if (!isInstalled("chromium")) GTEST_SKIP() << "chromium is not installed";
}

void Page::add(const std::string& name, const Report& report, const ReportPlace& place) {
  sandbox_.write(name + ".html", renderHtml(report, place));
}

void Page::expectInBrowser(const Report& report, const std::string& script) {
  add("page", report);
  expectInBrowser(script);
}

void Page::expectInBrowser(const std::string& script) {
  sandbox_.write(
      "reader.html",
      fmt::format(
          "<!DOCTYPE html><meta charset=utf-8><body><script>{}\nread(async () => {{{}}});</script>",
          readFile(sourceFolder() / "tests/reports/page_reader.js"), script));
  const ProcessResult browser = sandbox_.run(
      {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
       "--allow-file-access-from-files", "--user-data-dir=" + sandbox_.path("profile").string(),
       "--dump-dom", "file://" + sandbox_.path("reader.html").string()});
  const std::vector<std::string> lines = split(browser.output, '\n');
  const auto first = std::ranges::find(lines, "BEGIN");
  ASSERT_NE(first, lines.end()) << browser.errors;
  const auto middle = std::find(first, lines.end(), "TAKEN");
  ASSERT_NE(middle, lines.end());
  const std::vector<std::string> said(first + 1, middle);
  taken_ = JsonReader::parse(*std::next(middle), "the browser").texts();
  EXPECT_THAT(said, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each("ok")));
}

ProcessResult Page::paste(const std::string& line) const {
  return sandbox_.run({"sh", "-c", "PATH=$0:$PATH; " + line, buildFolder() / "bin"});
}

}  // namespace gb10
