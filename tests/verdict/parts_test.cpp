// The pieces that need no process: the judge, scopes, matrices, the cache and the report's file.

#include <gmock/gmock.h>

#include "fixtures/probe/matrix.h"
#include "fixtures/toolchain/cache.h"
#include "fixtures/verdict/expectations.h"
#include "fixtures/verdict/judge.h"
#include "reports/capabilities.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/parallel.h"
#include "tests/support/runs.h"

namespace gb10 {
namespace {

using enum Outcome;
using enum Stage;
using enum Verdict;

Verdict verdictOf(const Observation& seen, const Expectation& expected) {
  return judge(seen, expected).verdict;
}

TEST(Judge, ARefusalMustBeThatErrorAtThatStage) {
  const Expectation refusal{.outcome = kRefused, .stage = kLaunch, .cudaError = "A"};
  EXPECT_EQ(verdictOf({kLaunch, kRefused, "A"}, refusal), kPass);
  EXPECT_EQ(verdictOf({kLaunch, kRefused, "B"}, refusal), kFail);
  EXPECT_EQ(verdictOf({kConfigure, kRefused, "A"}, refusal), kFail);
  EXPECT_EQ(verdictOf({kCompare, kOk}, refusal), kFail);
}

TEST(Judge, NothingPassesUnchecked) {
  EXPECT_EQ(verdictOf({kCompare, kOk}, {}), kPass);
  EXPECT_EQ(verdictOf({kSync, kOk}, {}), kNotRun);
  EXPECT_EQ(verdictOf({}, {}), kNotRun);
  EXPECT_EQ(verdictOf({.stage = kCompare, .obstacle = "no memory"}, {}), kNotRun);
  EXPECT_EQ(verdictOf({.stage = kCompare, .outcome = kWrongOutput, .unsupported = "late"}, {}),
            kFail);
}

TEST(Judge, WeakEvidenceIsObservedButExcusesNoBrokenRule) {
  for (const Expectation& weak : {Expectation{.basis = Basis::kInferred},
                                  {.basis = Basis::kClaim},
                                  {.basis = Basis::kReceipt, .inScope = false}}) {
    EXPECT_EQ(judge({kCompare, kOk}, weak).agrees, true);
    EXPECT_EQ(judge({kLoad, kRefused, "A"}, weak).agrees, false);
    EXPECT_EQ(verdictOf({kCompare, kWrongOutput}, weak), kObserved);
    EXPECT_EQ(verdictOf({.stage = kCompare, .outcome = kWrongOutput, .brokeTheIsa = true}, weak),
              kFail);
    for (const Outcome calamity : {kFault, kTimeout, kCrash}) {
      EXPECT_EQ(verdictOf({kSync, calamity}, weak), kFail);
      EXPECT_EQ(verdictOf({.stage = kSync, .outcome = calamity, .patched = true}, weak), kObserved);
    }
  }
}

TEST(Judge, SabotagePassesOnlyIfItIsCaught) {
  EXPECT_EQ(verdictOf({.stage = kCompare, .outcome = kWrongOutput, .sabotaged = true}, {}), kPass);
  EXPECT_EQ(verdictOf({.stage = kCompare, .sabotaged = true}, {}), kFail);
  EXPECT_EQ(verdictOf({.stage = kSync, .outcome = kFault, .sabotaged = true}, {}), kFail);
}

TEST(Expectations, BindOnlyInTheirScope) {
  const Sandbox box;
  const ExpectationFile file(box.write("s.json", R"({"format_version": 1, "expectations": {"k": [
      {"scope": {"sm": [121], "driver_from": 595, "driver_to": 595}, "basis": "receipt", "source": "a"},
      {"scope": {"name": "H100"}, "basis": "measured", "source": "b"}]}})"));
  EXPECT_TRUE(file.find("k", {121, "NVIDIA GB10", "595.45.04"}).binds());
  EXPECT_FALSE(file.find("k", {121, "NVIDIA GB10", "580.95.05"}).binds());
  EXPECT_FALSE(file.find("k", {121, "NVIDIA GB10", ""}).binds());
  EXPECT_EQ(file.find("k", {90, "NVIDIA H100 80GB HBM3", "580.1"}).source, "b");
  EXPECT_FALSE(file.find("k", {90, "NVIDIA H200", "580.1"}).binds());
  EXPECT_THROW(file.find("other", {}), InputError);
}

TEST(Matrices, NameCasesByAxesAndLeaveDefaultsOut) {
  const Matrix matrix = Matrix()
                            .axis("block", {32, Dim3(8, 4)})
                            .optionalAxis("opt_in", {true, false})
                            .where([](const Params& params) {
                              return params.flag("opt_in") || params.is("block", 32);
                            }) +
                        Matrix().axis("smem", {"maxPlus1", -1}) + Matrix();
  std::vector<std::string> names;
  for (const Matrix::Point& point : matrix.points()) names.push_back(point.name());
  EXPECT_THAT(names, testing::ElementsAre("block32", "block32_optInOff", "block8x4", "smemMaxPlus1",
                                          "smemM1", "default"));
}

TEST(Cache, SurvivesRacesDamageAndAnUnwritableFolder) {
  const Sandbox box;
  setenv("GB10_CTS_CACHE_DIR", box.path("cache").c_str(), 1);
  const std::string value(100000, 'v');
  parallelFor(64, [&](size_t index) {
    EXPECT_EQ(cached(std::to_string(index / 8), [&] { return value; }), value);
  });
  EXPECT_EQ(cached("0", [] { return "made again"; }), value);

  std::vector<Path> entries;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(box.path("cache"))) {
    if (entry.is_regular_file()) entries.push_back(entry.path());
  }
  ASSERT_EQ(entries.size(), 8);
  const std::string sound = readFile(entries[0]);
  for (size_t index = 0; index < entries.size(); ++index) {
    const std::array damaged = {sound.substr(0, 5000), sound, std::string(), sound + 'x'};
    writeFileAtomically(entries[index], damaged[index % damaged.size()]);
  }
  for (int key = 0; key < 8; ++key)
    EXPECT_EQ(cached(std::to_string(key), [] { return "new"; }), "new");

  setenv("GB10_CTS_CACHE_DIR", box.write("a file", "").c_str(), 1);
  EXPECT_EQ(cached("key", [] { return "value"; }), "value");
  setenv("GB10_CTS_CACHE_DIR", (buildFolder() / "cache").c_str(), 1);
}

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
  std::vector<std::string> rows;
  for (const Capability& row : capabilitiesOf(report)) rows.push_back(row.text());
  EXPECT_THAT(rows, testing::ElementsAre("works", "works through a driver routine",
                                         "refused at launch", "wrong", "not run"));
}

TEST(ReportFile, ReadsBackAsItWasWritten) {
  Sandbox box;
  box.useStandIn("block33=fault");
  box.cts(baselineRun({"--repeat", "2"}));
  EXPECT_EQ(reportToJson(readReport(box.path("report.json"))), box.read("report.json"));
}

}  // namespace
}  // namespace gb10
