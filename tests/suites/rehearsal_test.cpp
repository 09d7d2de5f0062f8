// The whole default plan, through a driver that has a GB10's limits and computes nothing. It shows
// a case that fits only Hopper. It proves no output.

#include <map>

#include <gtest/gtest.h>

#include "fixtures/driver/device.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

/// What is amiss with a case's end, given that its kernel stored nothing.
std::string complaintAbout(const CaseResult& result) {
  // A GB10's free memory is the host's, and this host may have less.
  if (const Value* const needed = result.records.find(kMemoryNeeded)) {
    return *needed == syscallHeadroomBytes(uint64_t{48} * 1536) ? "" : "is over the budget";
  }
  if (result.verdict == Verdict::kNotRun) return "did not run";
  if (result.verdict == Verdict::kUnsupported || result.outcome == Outcome::kWrongOutput) return {};
  if (result.verdict == Verdict::kFail) return "fails for more than its output";
  const bool stoppedAtLaunch =
      result.outcome == Outcome::kRefused && result.stage >= Stage::kConfigure;
  if (stoppedAtLaunch && result.agrees == false && !result.patched) return "does not fit a GB10";
  // The stand-in does copy, and that probe's only kernel looks for other work.
  if (result.probe == "HostCopy") return {};
  const bool launchedIdleKernel =
      !result.launch.empty() && !result.launch.starts_with("k_baseline:");
  if (launchedIdleKernel && result.outcome == Outcome::kOk)
    return "is content with a kernel that did nothing";
  return {};
}

TEST(Rehearsal, EveryCaseFitsAGb10AndNonePassesOnNothing) {
  Sandbox box;
  box.useStandIn();
  box.options.timeout = Seconds(1500);
  const ProcessResult ran = box.cts({"run", "--timeout", "300", "--report", "report.json"});
  ASSERT_EQ(ran.status.code, 1) << ran.errors;
  const Report report = readReport(box.path("report.json"));
  EXPECT_LT(file_size(box.path("report.json")), 25'000'000) << "GitHub would not take it";

  std::map<std::string, std::vector<const CaseResult*>> complaints;
  for (const CaseResult& result : report.cases) {
    const std::string complaint = complaintAbout(result);
    if (!complaint.empty()) complaints[result.probe + ' ' + complaint].push_back(&result);
  }
  for (const auto& [complaint, cases] : complaints) {
    ADD_FAILURE() << complaint << " in " << cases.size() << " cases, such as " << cases[0]->id
                  << ": " << cases[0]->reason;
  }

  // Images that import a driver routine are loaded last, by a process that runs nothing else.
  const std::string log = box.read("stand-in-log");
  const size_t firstImport = log.find("syscalls ");
  if (firstImport != log.npos) {
    EXPECT_GT(firstImport, log.rfind("opened"));
    EXPECT_LT(log.rfind("baseline "), log.rfind("opened"));
  }
}

TEST(Rehearsal, ADriverWithoutLargeClustersDoesNotFail) {
  Sandbox box;
  box.useStandIn("cuOccupancyMaxPotentialClusterSize=801");
  box.cts({"run", "--filter", "launch/NonPortableCluster.Run/block1_grid1_cluster9_smem0",
           "--report", "report.json"});
  EXPECT_EQ(endOf(readReport(box.path("report.json")).cases.at(0)),
            "observed: refused at configure (CUDA_ERROR_NOT_SUPPORTED)");
}

}  // namespace
}  // namespace gb10
