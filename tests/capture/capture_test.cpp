// `capture` and the replay of its folder, on the stand-in driver and its CUPTI. ci/check-blame does
// the same with real kernels on a real GPU.

#include <gmock/gmock.h>

#include "fixtures/recording/folder.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10::recording {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Captures : public testing::Test {
 protected:
  void SetUp() override {
    if (!canCapture()) GTEST_SKIP() << "It was built without CUPTI.";
    box.useStandIn();
  }

  ProcessResult shell(const std::string& script) const {
    return box.run({"sh", "-ec", "PATH=$0:$PATH\n" + script, buildFolder() / "bin"});
  }

  ProcessResult capture(const std::string& steps, const std::string& options = {}) const {
    return shell("rm -rf c; gb10-cts capture -o c " + options + " -- captured-program " + steps);
  }

  std::vector<CaseResult> replay(int status, const std::string& script = {},
                                 const std::string& options = {}) {
    box.useStandIn(script);
    ran = shell("rm -f stand-in-log; gb10-cts run --probe c/ --report report.json " + options);
    EXPECT_EQ(ran.status.code, status) << ran.output << ran.errors;
    return status == 2 ? std::vector<CaseResult>() : readReport(box.path("report.json")).cases;
  }

  std::vector<Launch> launches() const { return Folder(box.path("c")).launches(); }

  Sandbox box;
  ProcessResult ran;
};

TEST_F(Captures, EachImageOfANameIsACaseThatPassesAgainAndWithoutOptimisation) {
  const ProcessResult made = capture("plain plain twin indirect print");
  EXPECT_EQ(made.status.code, 0);
  EXPECT_EQ(made.output, "the program's own output\n");
  EXPECT_THAT(made.errors, HasSubstr("recorded 3 of 3 launches"));
  const std::vector<CaseResult> cases = replay(0);
  ASSERT_EQ(cases.size(), 3);
  EXPECT_THAT(cases[0].id, testing::MatchesRegex("user/Capture.Run/k_baseline_[0-9a-f]{8}"));
  EXPECT_NE(cases[0].id, cases[1].id);
  EXPECT_THAT(cases[2].id, HasSubstr("k_indirect"));
  EXPECT_THAT(ran.output,
              HasSubstr("Launches that passed: 3. The compiler was checked for the 3 "));
  EXPECT_EQ(schemaErrors(box.path("report.json")), "");
  replay(0, "", "--sabotage");
  EXPECT_THAT(shell("GB10_CTS_PROBES=c gb10-cts ctest-step entries").output,
              HasSubstr("user/Capture gpu"));
}

TEST_F(Captures, AMiscompiledKernelFailsAlthoughItIsAsRecordedAndCanBeBundled) {
  box.useStandIn("block33=miscompiled");
  capture("indirect plain");
  const std::vector<CaseResult> cases = replay(1, "block33=miscompiled");
  EXPECT_EQ(cases.at(0).verdict, Verdict::kPass);
  EXPECT_EQ(cases.at(1).blame.value().suspect, Suspect::kCompiler);
  EXPECT_THAT(ran.output, HasSubstr("Look first at the kernel k_baseline"));
  const ProcessResult made =
      shell("gb10-cts bundle report.json --probe c -o b.tar.gz --case " + cases[1].id +
            "\ntar xf b.tar.gz; cd gb10-cts-bundle; cp images/control.cubin ..\n"
            "PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin sh source/control/compile-ptx.sh\n"
            "cmp images/control.cubin ../control.cubin");
  EXPECT_EQ(made.status.code, 0) << made.errors;
  EXPECT_THAT(made.output, AllOf(HasSubstr("ended with exit status 1"),
                                 HasSubstr("--control it ended with exit status 0"),
                                 HasSubstr("weights and prompts")));
}

TEST_F(Captures, ADifferenceFromTheRecordingFailsAndQuotesNoData) {
  capture("plain");
  EXPECT_EQ(replay(1, "block33=bad_group").at(0).blame.value().suspect, Suspect::kUnit);
  EXPECT_EQ(replay(1, "block33=uninitialised").at(0).blame.value().suspect,
            Suspect::kUninitialisedMemory);
  EXPECT_EQ(replay(1, "block33=scatter").at(0).blame.value().suspect, Suspect::kNotRepeatable);
  const CaseResult idle = replay(1, "block33=idle").at(0);
  EXPECT_EQ(idle.blame.value().suspect, std::nullopt);
  EXPECT_THAT(idle.reason, HasSubstr("132 of its bytes differ from the recording. The first is 0 "
                                     "bytes after an address in parameter 0"));
  EXPECT_THAT(lowerCase(box.read("report.json")),
              AllOf(Not(HasSubstr("5ec2e7ed")), Not(HasSubstr("1589831661"))));
  EXPECT_EQ(replay(1, "block33=fault").at(0).outcome, Outcome::kFault);
}

TEST_F(Captures, AFaultyUnitIsFoundAlthoughItSpoiltTheRecordingToo) {
  box.useStandIn("block33=bad_group");
  capture("plain");
  EXPECT_EQ(replay(1, "block33=bad_group").at(0).blame.value().suspect, Suspect::kUnit);
}

TEST_F(Captures, AnotherGenerationRunsThePtx) {
  capture("plain");
  EXPECT_EQ(replay(0, "product=h200").at(0).verdict, Verdict::kPass);
  // Integers have no rounding to excuse them.
  EXPECT_EQ(replay(1, "product=h200,block33=wrong").at(0).verdict, Verdict::kFail);
}

TEST_F(Captures, AKernelThatFaultedInTheProgramFails) {
  box.useStandIn("block33=fault");
  EXPECT_EQ(capture("plain indirect").status.code, 9);
  EXPECT_THAT(replay(1).at(0).reason, HasSubstr("CUDA_ERROR_LAUNCH_FAILED when it was recorded"));
}

TEST_F(Captures, WhatCannotBeReplayedIsListedAndNeverLaunched) {
  for (const auto& [step, reason] : {std::pair{"pinned", "may wait for the host"},
                                     {"pageable", "pageable memory"},
                                     {"managed", "managed memory"},
                                     {"graph", "in a CUDA graph"}}) {
    EXPECT_THAT(capture(step).errors, AllOf(HasSubstr("recorded 0 of 1"), HasSubstr(reason)));
    const CaseResult result = replay(3).at(0);
    EXPECT_EQ(result.verdict, Verdict::kUnsupported);
    EXPECT_THAT(result.reason, HasSubstr(reason));
    EXPECT_THAT(box.read("stand-in-log"), Not(HasSubstr("baseline grid")));
    EXPECT_THAT(ran.output, HasSubstr("Not checked"));
  }
  capture("graph plain");
  EXPECT_EQ(launches().at(0).whyNotReplayed, "");
}

TEST_F(Captures, EqualMemoryIsStoredOnceAndTheBudgetHolds) {
  capture("large large large", "--launches 3 --budget 3");
  EXPECT_THAT(replay(0), testing::SizeIs(3));
  EXPECT_THAT(ran.output, HasSubstr("3 pass"));
  capture("large indirect", "--budget 1");
  EXPECT_THAT(launches().at(0).whyNotReplayed, HasSubstr("past the budget of 1 MiB"));
  box.options.environment["GB10_CTS_MEMORY_BUDGET_MIB"] = "4";
  capture("large indirect");
  EXPECT_THAT(launches().at(0).whyNotReplayed, HasSubstr("more than the 4 MiB"));
  EXPECT_EQ(launches().at(1).whyNotReplayed, "");
}

TEST_F(Captures, TheOptionsChooseKernelsAndLaunches) {
  capture("plain indirect indirect indirect indirect", "--kernel '*indir*' --skip 1 --launches 2");
  EXPECT_THAT(launches(),
              ElementsAre(testing::Field(&Launch::number, 2), testing::Field(&Launch::number, 3)));
  EXPECT_THAT(capture("plain", "--kernel other").errors, HasSubstr("nothing was captured"));
  replay(2);
  EXPECT_THAT(ran.errors, HasSubstr("holds no launch"));
}

TEST_F(Captures, ChildrenAreFollowedAndAKillLeavesTheRestPrivateAndUsable) {
  const ProcessResult made = shell(
      "umask 0; gb10-cts capture -o c -- sh -c 'captured-program plain & captured-program plain "
      "twin; wait; "
      "exec captured-program indirect die'");
  EXPECT_EQ(made.status.code, 128 + 9);
  EXPECT_THAT(replay(0), testing::SizeIs(3));
  EXPECT_EQ(shell("find c -perm /077").output, "");
}

TEST_F(Captures, ASignalReachesTheProgram) {
  EXPECT_EQ(
      shell("gb10-cts capture -o c -- sh -c 'trap \"exit 7\" TERM; kill $PPID; sleep 9 & wait'")
          .status.code,
      7);
}

TEST_F(Captures, MistakesAreRefusedBeforeTheProgramRuns) {
  box.write("full/mine", "kept");
  for (const auto& [command, message] : {std::pair{"-o full -- touch ran", "exists already"},
                                         {"-o c -- no-such-program", "there is no program"},
                                         {"-o c", "give the program after --"}}) {
    const ProcessResult made = shell(std::string("gb10-cts capture ") + command);
    EXPECT_EQ(made.status.code, 2);
    EXPECT_THAT(made.errors, HasSubstr(message));
  }
  EXPECT_EQ(shell("ls . full | grep -x -e c -e ran -e mine").output, "mine\n");
  box.useStandIn("cuptiSubscribe=1");
  EXPECT_THAT(capture("plain").errors, HasSubstr("when a profiler has it"));
}

TEST_F(Captures, DamageIsNamedAndBlamesNoKernel) {
  capture("plain");
  fs::rename(box.path("c"), box.path("sound"));
  const auto expectRefused = [&](const std::string& damage, const std::string& message,
                                 int status = 2) {
    ASSERT_EQ(shell("rm -rf c; cp -a sound c; cd c; " + damage).status.code, 0);
    replay(status);
    EXPECT_THAT(ran.output + ran.errors, HasSubstr(message));
  };
  expectRefused("rm data/*-4096", "is missing");
  expectRefused("truncate -s 9 data/*-4096", "has the wrong size");
  expectRefused("sed -i 's/\"block\":.33/\"block\":[34/' launches/*", "its checksum is wrong");
  expectRefused("truncate -s 99 launches/*", "launches/");
  expectRefused("rm gb10-cts-capture.json", "gb10-cts-capture.json");
  expectRefused("sed -i 's/version\": 1/version\": 2/' *.json",
                "a later gb10-cts made this capture");
  expectRefused("for f in data/*-4096; do printf x | dd of=$f conv=notrunc; done", "has changed",
                3);
}

TEST_F(Captures, OneOfVersion1IsStillReplayed) {
  ASSERT_EQ(
      box.run({"tar", "xf", sourceFolder() / "tests/capture/stored/version-1.tar.gz"}).status.code,
      0);
  EXPECT_THAT(replay(0), testing::SizeIs(3));
  EXPECT_THAT(ran.output, HasSubstr("2 pass, 1 unsupported"));
}

}  // namespace
}  // namespace gb10::recording
