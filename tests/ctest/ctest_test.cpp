// CTest over the suite, and the ways in which it can be green for nothing.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/json_reader.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

/// The cases of launch/Kernels.
constexpr size_t kBuilds = 3;

class Ctest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(box.cts({"ctest-dir", "folder"}).status.code, 0); }

  int ctest(std::vector<std::string> arguments, const std::string& folder = "folder") {
    arguments.insert(arguments.begin(), {"ctest", "--output-on-failure", "--test-dir", folder});
    last = box.run(arguments);
    return last.status.code;
  }
  int ctestBaseline() { return ctest({"-R", "launch/(Baseline|Kernels)", "-j2"}); }
  Report report(const std::string& folder = "folder") const {
    return readReport(box.path(folder + "/reports/report.json"));
  }

  /// How many processes have opened the driver.
  size_t driverStarts() const {
    return std::ranges::count(split(box.read("stand-in-log"), '\n'), "opened");
  }

  Sandbox box;
  ProcessResult last;
};

TEST_F(Ctest, MergesWhatWasSelectedWhateverGoogleTestsVariablesSay) {
  box.useStandIn();
  box.options.environment.insert(
      {{"GTEST_TOTAL_SHARDS", "2"}, {"GTEST_SHARD_INDEX", "1"}, {"GTEST_FILTER", "none"}});
  ASSERT_EQ(ctestBaseline(), 0) << last.output;
  EXPECT_THAT(last.output, HasSubstr(fmt::format("Verdict: pass. {} planned", kBuilds + 5)));
  EXPECT_EQ(report().cases.size(), kBuilds + 5);
  EXPECT_EQ(report().count(Verdict::kPass), kBuilds + 5);
  EXPECT_EQ(report().settings.ctestSelection, "-R launch/(Baseline|Kernels)");
  EXPECT_EQ(report().environment.at("device").text("compute_capability"), "12.1");
  EXPECT_EQ(schemaErrors(box.path("folder/reports/report.json")), "");
}

TEST_F(Ctest, EntriesAndTheirRepeatsShareOneStartOfTheDriver) {
  box.useStandIn();
  ASSERT_EQ(ctest({"-R", "launch/Baseline"}), 0) << last.output;
  const size_t ofOneEntry = driverStarts();
  ASSERT_EQ(
      ctest({"-R", "launch/(Kernels|Baseline|IllegalBlock)", "-j3", "--repeat", "until-fail:2"}), 0)
      << last.output;
  EXPECT_EQ(driverStarts(), 2 * ofOneEntry + 1) << "the set-up is repeated too, and checks the GPU";
  EXPECT_EQ(report().probes.size(), 3);
  EXPECT_FALSE(exists(box.path("folder/reports/report.json.journal")));
}

TEST_F(Ctest, TheEntryAfterAFailedOneHasANewProcess) {
  box.useStandIn("block33=wrong");
  EXPECT_NE(ctest({"-R", "launch/Baseline"}), 0);
  const size_t ofOneEntry = driverStarts();
  EXPECT_NE(ctest({"-R", "launch/(Baseline|IllegalBlock)"}), 0);
  EXPECT_EQ(driverStarts(), 2 * ofOneEntry + 1);
}

TEST_F(Ctest, AFaultOrACrashCostsOneCaseOfOneEntry) {
  for (const char* const rule : {"block33=fault", "block33=crash"}) {
    box.useStandIn(rule);
    EXPECT_NE(ctest({"-R", "launch/(Kernels|Baseline|IllegalBlock)"}), 0);
    EXPECT_THAT(last.output, testing::ContainsRegex("launch/IllegalBlock [. ]+Passed")) << rule;
    EXPECT_EQ(report().count(Verdict::kFail), 1) << rule;
    EXPECT_EQ(report().count(Verdict::kNotRun), 0) << rule;
  }
}

TEST_F(Ctest, AKilledEntryCostsNoOther) {
  box.useStandIn("block33=hang");
  box.options.environment["GB10_CTS"] = buildFolder() / "bin" / "gb10-cts";
  // CTest kills an entry like this at its time-out. All steps must have one parent.
  last = box.run({"bash", "-c", R"(
      "$GB10_CTS" ctest-step setup folder
      "$GB10_CTS" ctest-step probe folder 'launch/Baseline gpu' &
      for _ in {1..1200}; do grep -q hanging stand-in-log && break; sleep 0.05; done; kill -KILL $!
      "$GB10_CTS" ctest-step probe folder 'launch/IllegalBlock gpu'; echo "next entry: $?"
      "$GB10_CTS" ctest-step merge folder; echo "merge: $?")"});
  EXPECT_THAT(last.output, HasSubstr("next entry: 0"));
  EXPECT_THAT(last.output, HasSubstr("merge: 3"));
  EXPECT_EQ(baselineCase(report(), 32).verdict, Verdict::kPass);
  EXPECT_EQ(baselineCase(report(), 33).verdict, Verdict::kNotRun);
}

TEST_F(Ctest, AStoppedRunGoesOnWithTheCommandThatItPrints) {
  box.useStandIn("block33=wrong");
  EXPECT_NE(ctest({"-R", "launch/(Kernels|Baseline|IllegalBlock)", "--repeat", "until-fail:2",
                   "--stop-on-failure"}),
            0);
  const size_t start = last.output.rfind("gb10-cts run --resume");
  ASSERT_NE(start, last.output.npos) << last.output;
  const std::string command = last.output.substr(start, last.output.find('\n', start) - start);
  // The rest of the plan would take the stand-in minutes.
  box.useStandIn("cuInit=803");
  const ProcessResult resumed =
      box.run({"sh", "-c", (buildFolder() / "bin").string() + '/' + command});
  EXPECT_EQ(resumed.status.code, 3) << command << resumed.errors;
  EXPECT_THAT(report().stopReason, HasSubstr("driver does not work"));
  EXPECT_EQ(baselineCase(report(), 33).verdict, Verdict::kFail);
}

TEST_F(Ctest, ADriverRoutineIsLoadedApartFromTheWorkerThatStays) {
  box.useStandIn();
  ctest({"-R", "launch/Baseline|tma/MulticastSpeed"});
  const std::string log = box.read("stand-in-log");
  ASSERT_THAT(log, HasSubstr("syscalls "));
  EXPECT_GT(log.find("syscalls "), log.rfind("opened"));
  EXPECT_LT(log.rfind("baseline "), log.rfind("opened"));
  EXPECT_EQ(report().count(Verdict::kNotRun), 0);
}

TEST_F(Ctest, FreesTheGpuWhenItStopsEarly) {
  box.useStandIn();
  ASSERT_EQ(ctest({"-R", "launch/Baseline", "-FC", ".*"}), 0) << last.output;
  EXPECT_EQ(report().verdict(), RunVerdict::kIncomplete);
  EXPECT_EQ(report().count(Verdict::kPass), 5);
  EXPECT_EQ(box.run({"sh", "-c", R"(flock --nonblock "$GB10_CTS_LOCK_FILE" true)"}).status.code, 0);
}

TEST_F(Ctest, AnEntryRunsWithoutTheSetUp) {
  box.useStandIn("block33=wrong");
  EXPECT_NE(ctest({"-R", "launch/Baseline", "-FA", ".*"}), 0);
  EXPECT_THAT(last.output, HasSubstr("Verdict: fail. 5 planned"));
}

TEST_F(Ctest, LeavingOutTheSelfTestsIsNoSelection) {
  box.useStandIn("cuInit=803");
  EXPECT_NE(ctest({"-LE", "self"}), 0);
  EXPECT_EQ(report().settings.ctestSelection, "");
}

TEST_F(Ctest, RunsNothingBesideAProbeThatNeedsAQuietHost) {
  ASSERT_EQ(ctest({"--show-only=json-v1"}), 0);
  std::set<std::string> alone;
  for (const JsonReader& entry : JsonReader::parse(last.output, "ctest").at("tests").items()) {
    for (const JsonReader& property : entry.at("properties").items()) {
      if (property.at("name").text() == "RUN_SERIAL") alone.insert(entry.at("name").text());
    }
  }
  EXPECT_THAT(alone, testing::IsSupersetOf({"health/Bandwidth", "memory/CpuMessagePassing"}));
  EXPECT_FALSE(alone.contains("launch/Baseline"));
}

TEST_F(Ctest, FailsOnTheToolkitsStub) {
  box.useStandIn("cuInit=34");
  EXPECT_NE(ctestBaseline(), 0);
  EXPECT_THAT(last.output, HasSubstr("The stub is only for linking"));
}

TEST_F(Ctest, LeavesAReportOfSomethingElseWhereItIs) {
  box.write("folder/reports/report.json", "{\"mine\": 1}");
  for (int again = 0; again < 2; ++again) EXPECT_NE(ctestBaseline(), 0);
  EXPECT_THAT(last.output, HasSubstr("is not a report of gb10-cts"));
  EXPECT_EQ(box.read("folder/reports/report.json"), "{\"mine\": 1}");
}

TEST_F(Ctest, AFailureThatPrintsTheMarkOfASkipStillFails) {
  box.useStandIn("block33=chatter");
  EXPECT_NE(ctestBaseline(), 0);
  EXPECT_THAT(last.output, HasSubstr("launch/Baseline (Failed)"));
  EXPECT_EQ(report().verdict(), RunVerdict::kFail);
}

TEST_F(Ctest, WithNoGpuItsEntriesAreSkippedAndTheRestPasses) {
  ASSERT_EQ(ctestBaseline(), 0) << last.output;
  EXPECT_THAT(last.output, HasSubstr("launch/Baseline (Skipped)"));
  EXPECT_TRUE(report().settings.offline);
  EXPECT_EQ(report().count(Verdict::kPass), kBuilds);
}

TEST_F(Ctest, ARequiredOrBrokenGpuIsNoSkip) {
  box.options.environment["GB10_CTS_REQUIRE_GPU"] = "1";
  EXPECT_NE(ctestBaseline(), 0);
  EXPECT_THAT(report().stopReason, HasSubstr("no GPU"));
  box.options.environment["GB10_CTS_REQUIRE_GPU"] = "0";
  box.useStandIn("cuInit=803");
  EXPECT_NE(ctestBaseline(), 0);
  EXPECT_THAT(report().stopReason, HasSubstr("driver does not work"));
}

TEST_F(Ctest, AnEntryThatLeavesNoResultMakesTheReportIncomplete) {
  ASSERT_EQ(box.cts({"ctest-step", "setup", "folder"}).status.code, 0);
  EXPECT_EQ(report().verdict(), RunVerdict::kIncomplete);
  ASSERT_EQ(box.cts({"ctest-step", "probe", "folder", "launch/Kernels host"}).status.code, 0);
  EXPECT_EQ(box.cts({"ctest-step", "merge", "folder"}).status.code, 3);
  EXPECT_EQ(report().count(Verdict::kPass), kBuilds);
  EXPECT_GT(report().count(Verdict::kNotRun), 0);
}

TEST_F(Ctest, AStaleEntryFails) {
  EXPECT_EQ(box.cts({"ctest-step", "probe", "folder", "launch/Renamed host"}).status.code, 2);
  ASSERT_EQ(box.cts({"ctest-step", "setup", "folder"}).status.code, 0);
  EXPECT_EQ(box.cts({"ctest-step", "probe", "folder", "launch/Renamed host"}).status.code, 2);
  EXPECT_EQ(box.cts({"ctest-step", "merge", "folder"}).status.code, 3);
}

TEST_F(Ctest, FailoverForgetsNoFailure) {
  box.useStandIn("block33=wrong");
  std::string finished;
  for (int entry = 1; entry < 1000; ++entry) finished += std::to_string(entry) + '\n';
  box.write("folder/Testing/Temporary/CTestCheckpoint.txt", finished);
  EXPECT_NE(ctest({"-F", "-R", "launch/Baseline"}), 0);
  EXPECT_EQ(report().count(Verdict::kFail), 1);
}

TEST_F(Ctest, WorksInAnInstalledTreeThatWasMoved) {
  ASSERT_EQ(
      box.run({"cmake", "--install", buildFolder(), "--prefix", box.path("first")}).status.code, 0);
  std::filesystem::rename(box.path("first"), box.path("a tree"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(box.path("a tree"))) {
    EXPECT_THAT(entry.path().filename().string(), testing::Not(HasSubstr("libcuda")));
  }
  box.useStandIn();
  ASSERT_EQ(ctest({"-R", "launch/Baseline"}, "a tree/share/gb10-cts"), 0)
      << last.output << last.errors;
  EXPECT_EQ(report("a tree/share/gb10-cts").count(Verdict::kPass), 5);
}

TEST_F(Ctest, RepeatsOnAHealthyMachinePassWithEveryAttempt) {
  box.useStandIn();
  ASSERT_EQ(ctest({"-R", "launch/Baseline", "--repeat", "until-fail:3"}), 0) << last.output;
  EXPECT_EQ(baselineCase(report(), 33).attempts.size(), 3);
  ASSERT_EQ(ctestBaseline(), 0);
  EXPECT_EQ(baselineCase(report(), 33).attempts.size(), 0) << "the next run starts anew";
}

TEST_F(Ctest, ARepeatUntilPassKeepsTheFailedAttempt) {
  box.useStandIn("block33=flaky");
  EXPECT_NE(ctest({"-R", "launch/Baseline", "--repeat", "until-pass:2"}), 0);
  const Report got = report();
  EXPECT_THAT(baselineCase(got, 33).reason, HasSubstr("comes and goes"));
  EXPECT_EQ(baselineCase(got, 33).attempts.at(0).outcome, Outcome::kWrongOutput);
}

TEST_F(Ctest, StoppingOnAFailureKeepsItAndWhatWasFinished) {
  box.useStandIn("block33=wrong");
  EXPECT_NE(ctest({"-R", "launch/(Kernels|Baseline|IllegalBlock)", "--stop-on-failure"}), 0);
  EXPECT_EQ(report().verdict(), RunVerdict::kIncomplete);
  EXPECT_EQ(report().count(Verdict::kFail), 1);
  EXPECT_EQ(report().count(Verdict::kPass), kBuilds + 4);
}

TEST_F(Ctest, AnInterruptionKeepsWhatWasFinished) {
  box.useStandIn("block33=hang");
  for (const char* const signal : {"INT", "TERM", "KILL"}) {
    box.write("stand-in-log", "");
    box.run({"bash", "-mc", R"(ctest --test-dir folder -R 'launch/(Kernels|Baseline)' &
        for _ in {1..1200}; do grep -q hanging stand-in-log && break; sleep 0.05; done; kill -$0 $!; wait
        for _ in {1..1200}; do grep -q interrupted folder/reports/report.json && break; sleep 0.05; done)",
             signal});
    EXPECT_EQ(report().verdict(), RunVerdict::kIncomplete);
    EXPECT_EQ(report().count(Verdict::kPass), kBuilds + 2) << signal;
  }
}

TEST_F(Ctest, AMergeWithoutItsSetUpTakesNoEarlierRun) {
  ASSERT_EQ(ctestBaseline(), 0);
  EXPECT_NE(ctest({"-R", "report.merge", "-FS", ".*"}), 0);
}

}  // namespace
}  // namespace gb10
