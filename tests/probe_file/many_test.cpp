// Several probe files in one run, and the commands that replay a case.

#include <set>

#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ManyProbes : public ProbeFiles {
 protected:
  void SetUp() override {
    write({}, "mine/a/p.json");
    write({{"launch", R"({"block": 33})"}}, "mine/b/p.json");
    sandbox.useStandIn("block33=wrong");
  }

  std::vector<std::string> ids(std::vector<std::string> options) {
    options.insert(options.begin(), {"list", "--filter", "*.Run/*"});
    const ProcessResult result = sandbox.cts(options);
    EXPECT_EQ(result.status.code, 0) << result.errors;
    return split(result.output, '\n');
  }
};

TEST_F(ManyProbes, EachFileHasIdsOfItsOwnAndASingleOneKeepsIts) {
  EXPECT_THAT(ids({"--probe", "mine/a/p.json"}), ElementsAre("user/File.Run/default"));
  const auto both = ElementsAre("user/FileAP.Run/default", "user/FileBP.Run/default");
  EXPECT_THAT(ids({"--probe", "mine/a/p.json", "mine/b/p.json"}), both);
  EXPECT_THAT(ids({"--probe", "mine/", "--probe", "./mine/b/p.json"}), both);
  EXPECT_THAT(ids({"--probe", "mine/a"}), ElementsAre("user/FileP.Run/default"));

  for (const char* const name : {"odd/x-y.json", "odd/x_y.json", "odd/卷积.json"}) write({}, name);
  const std::vector<std::string> odd = ids({"--probe", "odd"});
  EXPECT_EQ(std::set(odd.begin(), odd.end()).size(), 3);
  EXPECT_THAT(odd, testing::Each(testing::MatchesRegex("user/File[A-Za-z0-9_]+.Run/default")));
}

TEST_F(ManyProbes, AnIdNamesNoFolderOfAnAbsolutePath) {
  const std::vector<std::string> found =
      ids({"--probe", write({}, "merger/p.json"), write({}, "other/p.json")});
  EXPECT_EQ(std::set(found.begin(), found.end()).size(), 2);
  EXPECT_THAT(found, testing::Each(testing::MatchesRegex("user/FileP_[0-9a-f]{8}.Run/default")));
}

TEST_F(ManyProbes, AFolderMayHoldOtherJsonButNothingDamaged) {
  sandbox.write("mine/report.json", R"({"cases": []})");
  sandbox.write("mine/.vscode/launch.json", "{,}");
  EXPECT_EQ(ids({"--probe", "mine"}).size(), 2);
  sandbox.write("mine/c.json", R"({"kernel": "k",})");
  EXPECT_THAT(run("mine").errors, HasSubstr("c.json"));
  sandbox.write("empty/notes.txt", "");
  const ProcessResult result = run("empty");
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.errors, HasSubstr("empty holds no probe file"));
}

TEST_F(ManyProbes, TheSuitesRunBesideThemOnRequest) {
  const auto builtIn = Contains("launch/Baseline.Run/block32");
  EXPECT_THAT(ids({"--probe", "mine", "--with-suites"}),
              AllOf(builtIn, Contains("user/FileAP.Run/default")));
  EXPECT_THAT(
      ids({"--probe", "mine", "--suite", "launch"}),
      AllOf(builtIn, Contains("user/FileAP.Run/default"), Not(Contains(HasSubstr("tma/")))));
  EXPECT_EQ(sandbox.cts({"list", "--with-suites"}).status.code, 2);
}

TEST_F(ManyProbes, AReportsReplayCommandRunsAsItStands) {
  EXPECT_EQ(run("mine", {"--timeout", "7"}).status.code, 1);
  EXPECT_EQ(schemaErrors(sandbox.path("report.json")), "");
  const Report report = readReport(sandbox.path("report.json"));
  const std::string command = report.replayCommand(report.cases.back());
  EXPECT_THAT(command, AllOf(HasSubstr("--timeout 7"), HasSubstr("--probe 'mine'")));
  EXPECT_EQ(shell(command).status.code, 1);
  EXPECT_EQ(readReport(sandbox.path("gb10-cts-report.json")).cases.size(), 1);
}

TEST_F(ManyProbes, AnAbsolutePathReachesTheTerminalAndNotTheReport) {
  sandbox.options.environment["HOME"] = sandbox.path("mine");
  const std::string errors = run(sandbox.path("mine/b/p.json")).errors;
  EXPECT_THAT(sandbox.read("report.json"), Not(HasSubstr("b/p.json")));
  const std::string command = errors.substr(errors.find("gb10-cts run"));
  EXPECT_THAT(command, HasSubstr("--probe ~/'b/p.json'"));
  EXPECT_EQ(shell(command).status.code, 1);
}

TEST_F(ManyProbes, TheBareProgramRunsThem) {
  const ProcessResult result = sandbox.run(
      {buildFolder() / "bin/gb10-cts-suites", "--probe", "mine", "--gtest_filter=user/FileB*"});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_THAT(result.output, HasSubstr("FAILED  ] user/FileBP.Run/default"));
}

TEST_F(ManyProbes, CtestHasAnEntryForEachWithOrWithoutAGpu) {
  const std::string script = "GB10_CTS_PROBES=mine ctest --test-dir ct -L user --no-tests=error";
  ASSERT_EQ(sandbox.cts({"ctest-dir", "ct"}).status.code, 0);
  EXPECT_THAT(shell(script).output, HasSubstr("user/FileBP (Failed)"));
  Report report = readReport(sandbox.path("ct/reports/report.json"));
  EXPECT_EQ(report.count(Verdict::kPass), 3);
  EXPECT_EQ(report.count(Verdict::kFail), 1);

  sandbox.useStandIn("cuInit=100");
  EXPECT_EQ(shell(script).status.code, 0);
  report = readReport(sandbox.path("ct/reports/report.json"));
  EXPECT_EQ(report.cases.back().id, "user/ImageBP.Run/default");
  EXPECT_EQ(report.count(Verdict::kPass), 4);
}

TEST_F(ManyProbes, ANightNoticesOneThatBreaks) {
  const std::vector<std::string> night = {"nightly", "--history", "h", "--", "--probe", "mine"};
  sandbox.useStandIn();
  EXPECT_EQ(sandbox.cts(night).status.code, 0);
  write({}, "mine/c.json");
  EXPECT_EQ(sandbox.cts(night).status.code, 0) << "a new file renames no case";
  sandbox.useStandIn("block33=wrong");
  const ProcessResult broken = sandbox.cts(night);
  EXPECT_EQ(broken.status.code, 1);
  EXPECT_THAT(broken.output, HasSubstr("user/FileBP.Run/default"));
}

}  // namespace
}  // namespace gb10::probe_file
