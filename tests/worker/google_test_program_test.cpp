// gb10-cts-suites, run on its own.

#include <regex>

#include <gmock/gmock.h>

#include "support/json_reader.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class GoogleTestProgram : public testing::Test {
 protected:
  ProcessResult run(const std::string& filter, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {buildFolder() / "bin/gb10-cts-suites", "--gtest_filter=" + filter,
                               "--gtest_shuffle"});
    return box.run(more);
  }

  Sandbox box;
};

TEST_F(GoogleTestProgram, FailsWhenNoCaseRan) {
  EXPECT_EQ(run("launch/Renamed.*").status.code, 2);
  const ProcessResult noGpu = run("launch/Baseline.*");
  EXPECT_EQ(noGpu.status.code, 3);
  EXPECT_THAT(noGpu.output, HasSubstr("PASSED  ] 0 tests"));
  box.useStandIn();
  box.options.environment.insert({{"GTEST_TOTAL_SHARDS", "2"}, {"GTEST_SHARD_INDEX", "1"}});
  EXPECT_EQ(run("launch/Baseline.Run/block32").status.code, 2);
}

TEST_F(GoogleTestProgram, GivesEachCasesVerdict) {
  box.useStandIn("block33=wrong");
  const ProcessResult ran = run("launch/Baseline.*");
  EXPECT_EQ(ran.status.code, 1);
  EXPECT_THAT(ran.output, HasSubstr("PASSED  ] 4 tests"));
  EXPECT_THAT(ran.output, HasSubstr("FAILED  ] launch/Baseline.Run/block33"));
}

TEST_F(GoogleTestProgram, AFailureNamesTheProbesOwnCheck) {
  box.useStandIn("block33=wrong,block32=1");
  const auto lineBlamedIn = [&](const std::string& block) {
    const std::string output = run("launch/Baseline.Run/" + block).output;
    std::smatch place;
    if (!std::regex_search(output, place, std::regex("\n(suites/[^:]+):([0-9]+): Failure")))
      return output;
    return box.run({"sed", "-n", place.str(2) + 'p', sourceFolder() / place.str(1)}).output;
  };
  EXPECT_THAT(lineBlamedIn("block33"), HasSubstr("test.expectEqual("));
  EXPECT_THAT(lineBlamedIn("block32"), HasSubstr("GB10_PROBE("));
}

TEST_F(GoogleTestProgram, ItsOutputFileHasTheEndingAndParametersAndSkipsNothingThatRan) {
  box.useStandIn();
  const ProcessResult ran =
      run("launch/IllegalBlock.Run/block1025_grid1_*smem0", {"--gtest_output=json:out.json"});
  ASSERT_EQ(ran.status.code, 0) << ran.output << ran.errors;
  const JsonReader test = JsonReader::open(box.path("out.json"))
                              .at("testsuites")
                              .items()
                              .at(0)
                              .at("testsuite")
                              .items()
                              .at(0);
  for (const auto& [key, value] : {std::pair{"result", "COMPLETED"},
                                   {"verdict", "observed"},
                                   {"stage", "launch"},
                                   {"outcome", "refused"},
                                   {"cuda_error", "CUDA_ERROR_INVALID_VALUE"},
                                   {"param_block", "1025"}}) {
    EXPECT_EQ(test.textOr(key), value) << key;
  }
}

TEST_F(GoogleTestProgram, ChecksItsOptionsAsTheCommandDoes) {
  box.useStandIn();
  for (const std::vector<std::string>& wrong :
       std::vector<std::vector<std::string>>{{"--seed", "12x"},
                                             {"--device=1024"},
                                             {"--device=1"},
                                             {"--target=sm_121a"},
                                             {"--offline", "--sabotage"},
                                             {"--ssm-symbol", "f"},
                                             {"--sed=1"}}) {
    const ProcessResult ran = run("launch/Baseline.*", wrong);
    EXPECT_EQ(ran.status.code, 2) << wrong[0];
    const std::string message = box.cts(baselineRun(wrong)).errors;
    EXPECT_EQ(ran.errors, "gb10-cts-suites" + message.substr(message.find(':')));
  }
  EXPECT_EQ(run("launch/Baseline.*", {"--seed", "7", "--exact-buffers"}).status.code, 0);
}

}  // namespace
}  // namespace gb10
