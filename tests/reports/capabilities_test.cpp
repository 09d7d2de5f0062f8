#include "reports/capabilities.h"

#include <gmock/gmock.h>

namespace gb10 {
namespace {

using enum Outcome;
using enum Stage;
using enum Verdict;

TEST(Capabilities, TheWorstUnexpectedResultSpeaksForAFeature) {
  Report report{.images = {{"s", {.syscallImports = {"__cuda_syscall_x"}}}}};
  const auto add = [&](const char* feature, Stage stage, Outcome outcome,
                       Verdict verdict) -> CaseResult& {
    return report.cases.emplace_back(
        CaseResult{.feature = feature, .stage = stage, .outcome = outcome, .verdict = verdict});
  };
  add("a", kCompare, kOk, kPass);
  add("a", kCompile, kRefused, kUnsupported);
  add("b", kCompare, kOk, kPass).images = {"s"};
  add("c", kCompare, kOk, kPass);
  add("c", kLaunch, kRefused, kFail);
  add("d", kCompare, kOk, kPass);
  add("d", kCompare, kWrongOutput, kKnownIssue);
  add("e", kFunction, kOk, kObserved);
  add("f", kCompare, kWrongOutput, kKnownIssue).erratum = "x";
  add("f", kCompare, kOk, kPass);
  add("g", kCompare, kWrongOutput, kKnownIssue).erratum = "x";
  std::vector<std::string> rows;
  for (const Capability& row : capabilitiesOf(report)) rows.push_back(row.text());
  EXPECT_THAT(rows,
              testing::ElementsAre("works", "works through a driver routine", "refused at launch",
                                   "wrong", "not run", "works, with an erratum in 1 case",
                                   "wrong, with an erratum in 1 case"));
}

}  // namespace
}  // namespace gb10
