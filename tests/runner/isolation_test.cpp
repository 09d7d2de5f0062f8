// The supervisor against a driver that faults, hangs, crashes and lies.

#include <csignal>
#include <regex>
#include <thread>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>

#include "fixtures/toolchain/nvrtc.h"
#include "fixtures/toolchain/ptxas.h"
#include "reports/report_file.h"
#include "support/descriptor.h"
#include "support/text.h"
#include "tests/common/background_run.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class Supervised : public testing::Test {
 protected:
  int run(const std::string& script, const std::vector<std::string>& more = {}) {
    box.useStandIn(script);
    last = box.cts(baselineRun(more));
    return last.status.code;
  }

  Report report() const { return readReport(box.path("report.json")); }

  BackgroundRun start(const std::string& script) {
    box.useStandIn(script);
    return {box, baselineRun()};
  }

  static bool ends(int worker) {
    const Path status = "/proc/" + std::to_string(worker) + "/stat";
    for (int tries = 0; tries < 1000; ++tries) {
      if (runProcess({"grep", "-qv", ") Z", status}).status.code != 0) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  }

  Sandbox box;
  ProcessResult last;
};

TEST_F(Supervised, MakesItsSmallCopiesFromPageLockedMemoryIfItGetsAny) {
  EXPECT_EQ(run("pageable_copy=1"), 0) << last.output;
  EXPECT_EQ(run("cuMemHostAlloc=2"), 0) << last.output;
  EXPECT_EQ(run("cuMemHostAlloc=2,pageable_copy=1"), 3) << last.output;
}

TEST_F(Supervised, PassesOnASoundDriverAndLeavesOnlyAValidReport) {
  ASSERT_EQ(run(""), 0) << last.output << last.errors;
  EXPECT_EQ(report().count(Verdict::kPass), 5);
  EXPECT_THAT(baselineCase(report(), 33).driverCalls,
              testing::Contains("cuLaunchKernelEx: CUDA_SUCCESS"));
  EXPECT_EQ(schemaErrors(box.path("report.json")), "");
  EXPECT_FALSE(exists(box.path("report.json.journal")));
}

class OneBadCase : public Supervised,
                   public testing::WithParamInterface<std::array<const char*, 3>> {};

TEST_P(OneBadCase, CostsThatCaseAlone) {
  const auto [action, end, reason] = GetParam();
  const std::string seconds = std::string(action) == "hang" ? "3" : "60";
  ASSERT_EQ(run(std::string("block33=") + action, {"--timeout", seconds}), 1)
      << last.output << last.errors;
  const Report got = report();
  EXPECT_EQ(endOf(baselineCase(got, 33)), end);
  EXPECT_THAT(baselineCase(got, 33).reason, HasSubstr(reason));
  EXPECT_EQ(got.count(Verdict::kPass), 4);
  EXPECT_THAT(last.output, HasSubstr("--filter 'launch/Baseline.Run/block33'"));
}

INSTANTIATE_TEST_SUITE_P(
    Driver, OneBadCase,
    testing::ValuesIn(std::vector<std::array<const char*, 3>>{
        {"fault", "fail: fault at sync (CUDA_ERROR_LAUNCH_FAILED)", "cuCtxSynchronize"},
        {"hang", "fail: timeout at sync", "no result in 3 s"},
        {"crash", "fail: crash at sync", "signal 11"},
        {"exit", "fail: crash at sync", "exit status 0"},
        {"wrong", "fail: wrong_output at compare", "at 32, is 0x00000042 instead of 0x00000041"},
        {"idle", "fail: wrong_output at compare", "never written"},
        {"overrun", "fail: wrong_output at compare", "byte 132 of a buffer of 132"},
        {"1", "fail: refused at launch (CUDA_ERROR_INVALID_VALUE)", "Expected ok"}}),
    [](const auto& named) { return std::string(named.param[0]); });

TEST_F(Supervised, StopsWhenTheKnownGoodKernelFailsToo) {
  ASSERT_EQ(run("block33=break"), 3);
  const Report got = report();
  EXPECT_EQ(baselineCase(got, 33).outcome, Outcome::kFault);
  EXPECT_EQ(got.count(Verdict::kPass), 2);
  EXPECT_EQ(got.count(Verdict::kNotRun), 2);
  EXPECT_THAT(got.stopReason, HasSubstr("known-good kernel"));
  EXPECT_EQ(schemaErrors(box.path("report.json")), "");
}

TEST_F(Supervised, BlamesNoCaseForTheMachine) {
  for (const auto& [script, cause] : {std::pair{"cuInit=100", "no GPU"},
                                      {"cuInit=803", "driver does not work"},
                                      {"cuInit=crash", "before it ran a case"},
                                      {"cuInit=hang", "missed its deadline"},
                                      {"cuMemAlloc=2", "OUT_OF_MEMORY"}}) {
    EXPECT_EQ(run(script, {"--timeout", contains(script, "hang") ? "0.1" : "60"}), 3) << script;
    EXPECT_EQ(report().count(Verdict::kNotRun), 5) << script;
    EXPECT_THAT(last.output, HasSubstr(cause));
  }
}

TEST_F(Supervised, FailsAnIllegalLaunchThatIsAcceptedOrRefusedOtherwise) {
  box.useStandIn("block1025=accept,block0=accept");
  box.cts({"run", "--suite", "launch", "--filter", "*IllegalBlock*_grid1_*smem0", "--report",
           "report.json"});
  for (const CaseResult& result : report().cases) {
    const bool accepted = result.params.is("block", 1025) || result.params.is("block", 0);
    EXPECT_EQ(endOf(result), accepted ? "fail: ok at sync"
                                      : "observed: refused at launch (CUDA_ERROR_INVALID_VALUE)")
        << result.id;
  }
  EXPECT_EQ(report().count(Verdict::kFail), 2);
}

TEST_F(Supervised, ACaseOverTheBudgetIsUnsupportedAndTheSummarySaysSo) {
  box.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "0";
  run("");
  EXPECT_EQ(endOf(baselineCase(report(), 32)), "unsupported");
  EXPECT_THAT(last.output, HasSubstr("needs 128 bytes of GPU memory and may have 0"));
}

TEST_F(Supervised, SabotageIsCaughtButProvesNothingOfACaseThatFailsAnyway) {
  ASSERT_EQ(run("block33=wrong", {"--sabotage"}), 1);
  EXPECT_EQ(endOf(baselineCase(report(), 32)), "pass: wrong_output at compare");
  EXPECT_EQ(endOf(baselineCase(report(), 33)), "fail: wrong_output at compare");
}

TEST_F(Supervised, AResultThatComesAndGoesFailsWithEveryAttemptKept) {
  ASSERT_EQ(run("block33=flaky", {"--repeat", "3"}), 1);
  const Report got = report();
  const CaseResult& flaky = baselineCase(got, 33);
  EXPECT_THAT(flaky.reason, HasSubstr("comes and goes"));
  ASSERT_EQ(flaky.attempts.size(), 3);
  EXPECT_EQ(flaky.attempts[0].outcome, Outcome::kWrongOutput);
  EXPECT_EQ(flaky.attempts[2].outcome, Outcome::kOk);
  EXPECT_EQ(got.count(Verdict::kPass), 4);
  EXPECT_EQ(schemaErrors(box.path("report.json")), "");
}

TEST_F(Supervised, ASignalLeavesAnIncompleteReportAndNoProcess) {
  for (const int signal : {SIGINT, SIGTERM}) {
    BackgroundRun hung = start("block33=hang");
    const int worker = hung.processThatIs("hanging");
    kill(hung.child().pid(), signal);
    EXPECT_EQ(hung.child().wait(Seconds(60)).value().code, 3);
    EXPECT_EQ(report().verdict(), RunVerdict::kIncomplete);
    EXPECT_EQ(report().count(Verdict::kPass), 2);
    EXPECT_TRUE(ends(worker));
  }
}

TEST_F(Supervised, ResumesAfterAKillWithoutTheCaseThatWasInFlight) {
  BackgroundRun hung = start("block33=hang");
  const int worker = hung.processThatIs("hanging");
  hung.child().kill();
  EXPECT_TRUE(ends(worker));
  // A power cut can tear the last line.
  box.write("report.json.journal", box.read("report.json.journal") + R"({"result":{"id":"lau)");
  box.write("stand-in-log", "");

  EXPECT_EQ(run("", {"--resume", "--seed", "2"}), 2);
  EXPECT_THAT(last.errors, HasSubstr("same options"));
  EXPECT_EQ(run("name=Other", {"--resume"}), 2);
  EXPECT_THAT(last.errors, HasSubstr("the device is not the one"));
  ASSERT_EQ(run("", {"--resume"}), 3) << last.errors;
  EXPECT_EQ(report().count(Verdict::kPass), 4);
  EXPECT_THAT(baselineCase(report(), 33).reason, HasSubstr("was not run again"));
  EXPECT_THAT(box.read("stand-in-log"), testing::Not(testing::ContainsRegex("block (1|33) ")));
  EXPECT_EQ(run("", {"--resume"}), 2);
  EXPECT_THAT(last.errors, HasSubstr("no unfinished run"));
}

TEST_F(Supervised, ResumesAJournalOfTheFirstFormat) {
  // A run goes on only with the toolkit that it began with.
  std::string journal = readFile(sourceFolder() / "tests/runner/stored/version-1.journal");
  for (const auto& [tool, release] : {std::pair<std::string, std::string>{"nvrtc", nvrtcRelease()},
                                      {"ptxas", Ptxas().release()}}) {
    journal =
        std::regex_replace(journal, std::regex(tool + R"(":"[0-9.]+)"), tool + R"(":")" + release);
  }
  box.write("report.json.journal", journal);
  box.useStandIn();
  ASSERT_EQ(box.cts({"run", "--resume", "--report", "report.json"}).status.code, 3);
  EXPECT_EQ(report().count(Verdict::kPass), 4);
  EXPECT_EQ(endOf(baselineCase(report(), 128)), "not_run");
}

TEST_F(Supervised, WaitsForTheGpuAndKeepsOtherRunsOffItsReport) {
  Descriptor held(open(box.write("gpu.lock", "").c_str(), O_RDONLY | O_CLOEXEC));
  ASSERT_EQ(flock(held.get(), LOCK_EX), 0);
  BackgroundRun waiting = start("");
  waiting.awaitText("output", "Waiting for another run");
  EXPECT_EQ(run(""), 2);
  EXPECT_THAT(last.errors, HasSubstr("another run is using it"));
  EXPECT_EQ(box.read("stand-in-log"), "");
  held = Descriptor();
  EXPECT_EQ(waiting.child().wait(Seconds(120)).value().code, 0);
}

TEST_F(Supervised, AFullDiskIsFoundEarlyAndDamagesNoEarlierReport) {
  box.useStandIn();
  box.write("report.json", "earlier");
  const ProcessResult ran =
      box.run({"prlimit", "--fsize=8000", buildFolder() / "bin/gb10-cts", "run", "--suite",
               "launch", "--filter", "*Baseline.*", "--report", "report.json"});
  EXPECT_EQ(ran.status.code, 2);
  EXPECT_THAT(ran.errors, HasSubstr("cannot write report.json"));
  EXPECT_EQ(box.read("report.json"), "earlier");
  EXPECT_FALSE(exists(box.path("stand-in-log")));
}

TEST_F(Supervised, OnlyWorkersOnAGpuOpenTheDriver) {
  box.useStandIn();
  box.options.environment["GB10_CTS_CACHE_DIR"] = box.path("cold");
  ASSERT_EQ(box.cts({"run", "--offline", "--suite", "launch"}).status.code, 0);
  ASSERT_EQ(box.cts({"list", "--suite", "launch"}).status.code, 0);
  EXPECT_FALSE(exists(box.path("stand-in-log")));
  ASSERT_EQ(run(""), 0);
  EXPECT_EQ(std::ranges::count(split(box.read("stand-in-log"), '\n'), "opened"), 1);
}

}  // namespace
}  // namespace gb10
