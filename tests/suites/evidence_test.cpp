// Cases that must not claim more than they saw, and cases that are known to fault.

#include <gmock/gmock.h>

#include "fixtures/verdict/sabotage.h"
#include "reports/capabilities.h"
#include "reports/diff/diff.h"
#include "reports/provocation.h"
#include "reports/report_file.h"
#include "tests/common/runs.h"
#include "tests/common/sample.h"

namespace gb10 {
namespace {

using testing::Each;

std::vector<CaseResult> runOnStandIn(const std::string& script, const std::string& filter,
                                     const std::vector<std::string>& more = {}) {
  Sandbox box;
  box.useStandIn(script);
  std::vector<std::string> arguments = {"run", "--filter", filter, "--report", "report.json"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  box.cts(arguments);
  return readReport(box.path("report.json")).cases;
}

std::vector<std::string> endsOf(const std::vector<CaseResult>& cases) {
  EXPECT_FALSE(cases.empty());
  std::vector<std::string> ends;
  for (const CaseResult& result : cases) ends.push_back(endOf(result));
  return ends;
}

TEST(Provocation, IsSaidInTheCapabilitiesAndIsNoDifference) {
  Report provoked = sampleReport(2);
  for (CaseResult& result : provoked.cases) result.feature = "ordering";
  EXPECT_EQ(capabilitiesOf(provoked).at(0).text(), "works");

  Report calm = provoked;
  calm.cases[0].measurements.set(kNotProvoked, "release");
  EXPECT_EQ(capabilitiesOf(calm).at(0).text(), "works, but not provoked in 1 case");
  calm.cases[1].measurements.set(kNotProvoked, "acquire");
  EXPECT_EQ(capabilitiesOf(calm).at(0).text(), "not provoked");
  EXPECT_EQ(diffReports(provoked, calm).unchanged, 2);
  EXPECT_EQ(diffReports(calm, provoked).unchanged, 2);

  const Sandbox box;
  calm.environment["driver"].set("api_version", "13.0");
  EXPECT_EQ(schemaErrors(box.write("report.json", reportToJson(calm))), "");
  makeFail(calm.cases[1]);
  EXPECT_THAT(capabilitiesOf(calm).at(0).text(), testing::StartsWith("wrong"));
}

TEST(Provocation, NamesEachHalfThatNeverWentWrong) {
  const CaseResult result =
      runOnStandIn("", "memory/MessagePassing.Run/scopeGpu_orderingAccesses").at(0);
  EXPECT_EQ(result.measurements.text(kNotProvoked), "release_in_thread_0, acquire_in_thread_1");
  EXPECT_TRUE(result.records.empty());
}

TEST(KnownFaults, AreLaunchedOnlyInAnExploratoryRun) {
  const std::string filter =
      "tma/PackedMulticast.Run/typeU4*:tma/SmallPaddedTensor.Run/mapPlain*:"
      "graph/DisabledNode.Run/launchCooperative";
  const std::vector<CaseResult> held = runOnStandIn("", filter);
  EXPECT_THAT(endsOf(held), Each("unsupported"));
  for (const CaseResult& result : held) {
    EXPECT_EQ(result.launch, "") << result.id;
    EXPECT_EQ(result.cause, Cause::kNeedsExploratory);
  }
  // Multicast needs more free memory than this host may have.
  const std::vector<CaseResult> tried =
      runOnStandIn("free=100000000000", filter, {"--exploratory"});
  EXPECT_EQ(tried.size(), held.size());
  for (const CaseResult& result : tried) {
    EXPECT_NE(result.launch, "") << result.id;
  }
}

TEST(IllegalMaps, PassOnlyIfTheLegalOneIsTakenAndTheOtherIsNot) {
  const std::string filter = "tma/IllegalMap.Run/*-*Interleaved*:*U4*";
  EXPECT_THAT(endsOf(runOnStandIn("", filter)),
              Each("pass: refused at configure (CUDA_ERROR_INVALID_VALUE)"));
  EXPECT_THAT(endsOf(runOnStandIn("maps=any", filter)), Each("fail: ok at configure"));
  EXPECT_THAT(endsOf(runOnStandIn("maps=none", filter)), Each("fail: wrong_output at compare"));
}

TEST(Errata, WithoutOutputStandUnderSabotage) {
  const Trial faulted{.result = {.id = "graph/DisabledNode.Run/launchCooperative"},
                      .observation = {Stage::kSync, Outcome::kFault, "CUDA_ERROR_LAUNCH_FAILED"},
                      .expectation = {.basis = Basis::kVendorDoc}};
  const SabotageJudge referee(faulted, Errata::shipped());
  EXPECT_FALSE(referee.wantsSabotage());
  EXPECT_EQ(referee.judgement().erratum, "disabled-cooperative-node-faults");
}

}  // namespace
}  // namespace gb10
