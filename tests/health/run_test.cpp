// The suite `health` as an owner runs it, on a stand-in that plays each kind of GB10.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Those whose speeds the stand-in's script sets. The others are timed by this machine's clock.
constexpr const char* kScriptedCases = "*Clock.*:*Bandwidth*:*typeBf16:*MemoryTest*";

/// The work of the suite `units` takes most of it.
constexpr const char* kBudgetOfSoak = "48";

class HealthRun : public testing::Test {
 protected:
  HealthRun() { box_.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "16"; }

  ProcessResult cts(const std::string& script, std::vector<std::string> arguments,
                    const std::vector<std::string>& more = {}) {
    box_.useStandIn(script);
    arguments.insert(arguments.end(), more.begin(), more.end());
    return box_.cts(arguments);
  }
  ProcessResult run(const std::string& script, const std::vector<std::string>& more = {},
                    const std::string& file = "report.json") {
    return cts(script, {"run", "--suite", "health", "--filter", kScriptedCases, "--report", file},
               more);
  }
  ProcessResult soak(const std::string& script, const std::string& seconds,
                     const std::vector<std::string>& more = {}) {
    box_.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = kBudgetOfSoak;
    return cts(script, {"run", "--soak", seconds, "--filter", "*Soak.*", "--report", "report.json"},
               more);
  }
  int night(const std::string& script, std::vector<std::string> options = {}) {
    options.insert(options.end(), {"--", "--filter", "health/Bandwidth*"});
    return cts(script, {"nightly", "--history", "nights"}, options).status.code;
  }
  Report report() const { return readReport(box_.path("report.json")); }

  Sandbox box_;
};

TEST_F(HealthRun, AHealthyBoxPassesStrictlyAndEqualsItself) {
  const ProcessResult ran = run("clock=2450", {"--strict"});
  ASSERT_EQ(ran.status.code, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("Speed:    Normal: clock 2450 MHz"));
  EXPECT_EQ(schemaErrors(box_.path("report.json")), "");
  const Health health = report().health.value();
  EXPECT_EQ(health.figures.at("sm_clock_mhz"), 2450);
  for (const char* const figure :
       {"read_gb_s", "copy_gb_s", "gemv_gb_s", "memory_test_random_gb_s"})
    EXPECT_NEAR(health.figures.at(figure), 230, 0.1) << figure;
  // 48 SMs that do 1,024 operations a cycle.
  EXPECT_NEAR(health.figures.at("mma_bf16_tflop_s"), 120.4, 0.6);
  EXPECT_EQ(health.telemetry.at("power_w"), Value(86.5));
  EXPECT_EQ(factOf(report().environment, "firmware", "vbios"), "9A.0B.25.00.00");

  run("clock=2400,memory=225", {}, "again.json");
  EXPECT_THAT(box_.cts({"diff", "report.json", "again.json"}).output,
              HasSubstr("The results are equal"));
  run("clock=2450,memory=202", {}, "again.json");
  const ProcessResult slower = box_.cts({"diff", "report.json", "again.json"});
  EXPECT_EQ(slower.status.code, 1);
  EXPECT_THAT(slower.output, HasSubstr("read_gb_s: 230 GB/s -> 202 GB/s, 12% slower"));
}

TEST_F(HealthRun, ThePublishedFaultsFailWithTheirRemedies) {
  const ProcessResult stuck = run("clock=799,throttle=8");
  EXPECT_EQ(stuck.status.code, 1);
  EXPECT_THAT(stuck.output, HasSubstr("Speed:    SLOW"));
  EXPECT_THAT(stuck.output, HasSubstr("unplug the supply"));
  EXPECT_THAT(stuck.output, HasSubstr("held the clock down for: hw_slowdown"));
  EXPECT_EQ(report().count(Verdict::kFail), 1);
  EXPECT_THAT(run("clock=2450,gemv=70").output, HasSubstr("hidden slow state"));
  EXPECT_EQ(report().verdict(), RunVerdict::kFail);
}

TEST_F(HealthRun, TheSlowStateIsFoundBeforeAnotherCaseEndsIt) {
  const std::string filter = "launch/Baseline.Run/block32:health/Bandwidth.*:health/AfterIdle.*";
  const ProcessResult ran =
      cts("clock=2450,idle=70", {"run", "--filter", filter, "--report", "report.json"});
  EXPECT_THAT(ran.output, testing::ContainsRegex("idle_gemv_gb_s is 70.0 GB/s.*hidden slow state"));
  EXPECT_EQ(report().cases.at(0).verdict, Verdict::kFail);
  const Health health = report().health.value();
  EXPECT_NEAR(health.figures.at("gemv_gb_s"), 230, 0.1);
  EXPECT_NEAR(health.figures.at("idle_driver_copy_gb_s"), 230, 0.1);
  EXPECT_NEAR(health.figures.at("idle_pinned_to_device_gb_s"), 57.5, 0.1);
}

TEST_F(HealthRun, UnderCtestTooTheIdleGpuIsTimedFirst) {
  cts("clock=2450", {"ctest-dir", "folder"});
  for (const char* const jobs : {"-j1", "-j4"}) {
    const std::string log =
        box_.run({"ctest", "--test-dir", "folder", jobs, "-R", "launch/Baseline|health/AfterIdle"})
            .output;
    EXPECT_THAT(log, HasSubstr("100% tests passed"));
    EXPECT_LT(log.find("health/AfterIdle"), log.find("launch/Baseline")) << log;
  }
}

TEST_F(HealthRun, TheBandwidthsBundleHasAProgram) {
  run("clock=2450,others=5");
  EXPECT_THAT(box_.cts({"bundle", "report.json", "--case", "health/Bandwidth.Run/default", "-o",
                        "b.tar.gz"})
                  .output,
              HasSubstr("It has a standalone program"));
}

TEST_F(HealthRun, TheAdviceOnACappedClockWorks) {
  EXPECT_THAT(run("clock=1000").output, HasSubstr("set GB10_CTS_CLOCK_CAP_MHZ"));
  box_.options.environment["GB10_CTS_CLOCK_CAP_MHZ"] = "1000";
  EXPECT_EQ(run("clock=1000", {"--strict"}).status.code, 0);
  box_.options.environment["GB10_CTS_CLOCK_CAP_MHZ"] = "1 GHz";
  const ProcessResult refused = run("clock=1000");
  EXPECT_EQ(refused.status.code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("GB10_CTS_CLOCK_CAP_MHZ"));
}

TEST_F(HealthRun, WhatCannotBeJudgedFailsOnlyAStrictRun) {
  for (const auto& [script, state] :
       {std::pair{"clock=2450,memory=120,others=50", HealthState::kBusy},
        {"clock=799,name=Other GPU", HealthState::kUnknown}}) {
    EXPECT_EQ(run(script).status.code, 0);
    EXPECT_EQ(report().health.value().state, state);
    EXPECT_EQ(run(script, {"--strict"}).status.code, 1);
    EXPECT_EQ(report().health.value().state, state);
  }
}

TEST_F(HealthRun, WithoutNvmlTheSensorsAreNullAndTheSpeedsAreStillJudged) {
  EXPECT_EQ(run("clock=2450,nvmlInit_v2=9", {"--strict"}).status.code, 0);
  for (const char* const field :
       {"\"power_w\":null", "\"other_users\":null", "\"vbios\":null", "\"xid_events\": null"})
    EXPECT_THAT(box_.read("report.json"), HasSubstr(field));
}

TEST_F(HealthRun, AGraveXidFailsTheRunAndAnotherFailsAStrictOne) {
  const ProcessResult grave = run("clock=2450,xid=119");
  EXPECT_EQ(grave.status.code, 1);
  EXPECT_THAT(grave.output, HasSubstr("Xid 119 (the GPU's firmware did not answer)"));
  EXPECT_EQ(report().xids.value().size(), 1);
  EXPECT_EQ(schemaErrors(box_.path("report.json")), "");
  for (const bool isStrict : {false, true}) {
    std::filesystem::remove(box_.path("stand-in-xid"));
    const ProcessResult ran =
        isStrict ? run("clock=2450,xid=31", {"--strict"}) : run("clock=2450,xid=31");
    EXPECT_EQ(ran.status.code, isStrict ? 1 : 0);
    EXPECT_THAT(ran.output, HasSubstr("Next:     Look the Xid up"));
  }
}

TEST_F(HealthRun, AStuckBitIsFoundWithItsOffset) {
  const std::string found = "at offset 0x500000 the bits 0x0000000000080000 flipped";
  EXPECT_THAT(run("clock=2450,bad_byte=5242882").output, HasSubstr(found));
  EXPECT_EQ(report().count(Verdict::kFail), 3);
  EXPECT_EQ(report().health.value().state, HealthState::kDegraded);
  EXPECT_THAT(soak("clock=2450,bad_byte=5242882", "1").output, HasSubstr(found));
}

TEST_F(HealthRun, AWrongAnswerIsTracedToItsSm) {
  const ProcessResult ran = soak("clock=2450,bad_sm=17", "1");
  EXPECT_EQ(ran.status.code, 1);
  EXPECT_THAT(ran.output, HasSubstr("from tensor cores, on SM 17."));
}

TEST_F(HealthRun, ShardsMergeIntoOneHealth) {
  run("clock=799", {"--shard", "1/2"}, "1.json");
  run("clock=799", {"--shard", "2/2"}, "2.json");
  run("clock=799", {}, "whole.json");
  box_.cts({"merge", "1.json", "2.json", "-o", "report.json"});
  EXPECT_EQ(report().health.value().state, HealthState::kDegraded);
  EXPECT_EQ(report().health.value().figures,
            readReport(box_.path("whole.json")).health.value().figures);
}

TEST_F(HealthRun, ASoakWarnsAndKeepsEachSecond) {
  const ProcessResult ran = soak("clock=2450", "2", {"--strict"});
  EXPECT_EQ(ran.status.code, 0) << ran.output;
  EXPECT_THAT(ran.errors, HasSubstr("can cut the power"));
  EXPECT_EQ(report().cases.at(0).timeline.size(), 2);
  const int64_t tested = report().cases.at(0).measurements.integer("tested_mib");
  EXPECT_LE(tested, std::stoi(kBudgetOfSoak));
  const std::string trace = fmt::format(
      "Soak:     2 s of full load over {} MiB, at 2450 MHz, with 1 round of the units' work.",
      tested);
  EXPECT_THAT(ran.output,
              testing::AllOf(HasSubstr(trace), HasSubstr("Every lane of 48 SMs agrees")));
  EXPECT_THAT(box_.cts({"render", "report.json", "--format", "markdown"}).output, HasSubstr(trace));
  EXPECT_EQ(schemaErrors(box_.path("report.json")), "");
  box_.cts({"render", "report.json", "--format", "html", "-o", "page.html"});
  EXPECT_THAT(box_.read("page.html"), HasSubstr("soak: power_w"));
}

TEST_F(HealthRun, EvenAShortSoakNamesAUnitThatIsWrongInItsLastGroup) {
  const ProcessResult ran = soak("clock=2450,bad_in=stmatrix*x4*b8,bad_lane=40.1.30", "1");
  EXPECT_EQ(ran.status.code, 1) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("The hardware is at fault: SM 40, quarter 1, lane 30"));
}

TEST_F(HealthRun, AKilledSoakLeavesItsLastMoments) {
  box_.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = kBudgetOfSoak;
  box_.useStandIn("clock=2450");
  for (const std::string signal : {"KILL", "TERM"}) {
    const ProcessResult stopped =
        box_.run({"sh", "-c",
                  "\"$0\" run --soak 600 --filter '*Soak.*' --report report.json &"
                  "until grep -s '\"moment\"' report.json.journal | sed 1d | grep -q .; do sleep "
                  "0.1; done; kill -" +
                      signal + " $!; wait",
                  buildFolder() / "bin/gb10-cts"});
    if (signal == "TERM") {
      EXPECT_THAT(stopped.output, HasSubstr("Before the soak stopped"));
    }
    EXPECT_THAT(box_.run({"sed", "1,/\"moment\"/d", "report.json.journal"}).output,
                Not(HasSubstr("\"update\"")));
    const ProcessResult resumed = box_.cts({"run", "--resume", "--report", "report.json"});
    EXPECT_EQ(resumed.status.code, 3) << resumed.errors;
    EXPECT_THAT(resumed.output, HasSubstr("2450 MHz, 86 W, GPU 71 C"));
    EXPECT_THAT(resumed.output, testing::ContainsRegex("Soak: +Stopped after [0-9]+ of 600 s"));
    EXPECT_THAT(resumed.errors, Not(HasSubstr("can cut the power")));
    EXPECT_FALSE(report().cases.at(0).timeline.empty());
  }
}

TEST_F(HealthRun, ASoakThatCannotBeIsRefused) {
  for (const std::vector<std::string>& options : std::vector<std::vector<std::string>>{
           {"0"}, {"86401"}, {"1m"}, {"5", "--offline"}, {"5", "--suite", "launch"}}) {
    const ProcessResult ran = cts("", {"run", "--soak"}, options);
    EXPECT_EQ(ran.status.code, 2);
    EXPECT_THAT(ran.errors, HasSubstr("--soak"));
  }
}

TEST_F(HealthRun, TheFourthBusyNightInARowFailsAndItsAdviceWorks) {
  for (int busy = 0; busy < 3; ++busy) EXPECT_EQ(night("clock=2450,others=60"), 0);
  EXPECT_EQ(night("clock=2450,others=60"), 1);
  EXPECT_THAT(
      box_.read("nights/latest/diff.txt"),
      testing::AllOf(HasSubstr("for 4 nights in a row"), HasSubstr("-- --filter '*-health/*'")));
  EXPECT_EQ(cts("clock=2450,others=60", {"nightly", "--history", "nights", "--", "--filter",
                                         "launch/Baseline.*:health/*-health/*"})
                .status.code,
            0);
  EXPECT_THAT(box_.cts({"list", "--filter", "*-health/*"}).output,
              testing::AllOf(HasSubstr("launch/"), Not(HasSubstr("health/"))));
  EXPECT_EQ(night("clock=2450,others=60"), 1);
  EXPECT_EQ(night("clock=2450"), 0);
  EXPECT_EQ(night("clock=2450,others=60"), 0);
}

TEST_F(HealthRun, NightsAreHeldToTheBoxsOwnPast) {
  EXPECT_EQ(night("clock=2450,memory=240", {"--keep", "1"}), 0);
  const Path good = read_symlink(box_.path("nights/last-good"));
  EXPECT_EQ(night("clock=2450,memory=100,others=60", {"--keep", "1", "--accept"}), 0);
  EXPECT_THAT(box_.read("nights/latest/diff.txt"), HasSubstr("the GPU was busy"));
  EXPECT_EQ(read_symlink(box_.path("nights/last-good")), good);
  EXPECT_EQ(night("clock=2450,memory=210", {"--keep", "1"}), 1);
  EXPECT_EQ(night("clock=2450,memory=210", {"--keep", "1"}), 1);
  EXPECT_THAT(box_.read("nights/speeds.html"), HasSubstr("4 nights"));
  EXPECT_THAT(box_.read("nights/speeds.html"), HasSubstr("class=\"hollow\""));

  std::filesystem::remove(box_.path("nights/speeds.json"));
  EXPECT_EQ(night("clock=2450,memory=210"), 1);
  box_.write("nights/speeds.json", "{");
  EXPECT_EQ(night("clock=2450,memory=210"), 2);
  EXPECT_EQ(night("clock=2450,memory=210", {"--accept"}), 0);
  EXPECT_EQ(night("clock=2450,memory=210"), 0);
  EXPECT_EQ(box_.run({"cut", "-f3", "nights/history.tsv"}).output,
            "good\nbusy\nfail\nfail\nfail\nbad-input\ngood\ngood\n");
}

}  // namespace
}  // namespace gb10
