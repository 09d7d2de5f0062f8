// The helper that compiles for later suites while cases run.

#include <csignal>
#include <set>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/files.h"
#include "tests/common/background_run.h"

namespace gb10 {
namespace {

constexpr std::string_view kLaterCases = "convert/Kernels.Compile/Tf32Rna";

/// The letter that `ps` shows. A process that is gone counts as ended, 'Z'.
char stateOf(int process) {
  const std::string line = readFileIfAny(fmt::format("/proc/{}/stat", process));
  return line.empty() ? 'Z' : line.at(line.rfind(')') + 2);
}

bool comesTo(int process, char state) {
  for (int tries = 0; tries < 3000 && stateOf(process) != state; ++tries) usleep(100'000);
  return stateOf(process) == state;
}

class CompilingAhead : public testing::Test {
 protected:
  CompilingAhead() { box_.options.environment["GB10_CTS_CACHE_DIR"] = box_.path("cache"); }

  void start(const std::string& rules, std::string_view filter) {
    box_.useStandIn(rules);
    run_.emplace(
        box_, std::vector<std::string>{"run", "--timeout", "600", "--filter", std::string(filter)});
  }

  /// Starts a run whose first case hangs, and gives the helper's process id.
  int hangIn(std::string_view firstCase) {
    start("clock=2450,cuLaunchKernelEx=hang", fmt::format("{}:{}", firstCase, kLaterCases));
    return std::stoi(
        readFileIfAny(fmt::format("/proc/{0}/task/{0}/children", run_->processThatIs("hanging"))));
  }

  std::set<Path> cacheEntries() const {
    const std::filesystem::recursive_directory_iterator entries(box_.path("cache"));
    return {begin(entries), end(entries)};
  }

  Sandbox box_;
  std::optional<BackgroundRun> run_;
};

TEST_F(CompilingAhead, LeavesALaterSuiteNothingToCompile) {
  ASSERT_TRUE(comesTo(hangIn("launch/Baseline.Run/block33"), 'Z'));
  run_.reset();
  const std::set<Path> filled = cacheEntries();
  const ProcessResult later =
      box_.cts({"run", "--filter", std::string(kLaterCases), "--report", "later.json"});
  ASSERT_EQ(later.status.code, 0) << later.output << later.errors;
  EXPECT_EQ(cacheEntries(), filled);
}

TEST_F(CompilingAhead, RestsWhileSpeedsAreMeasuredAndEndsWithTheRun) {
  const int helper = hangIn("health/Clock.*");
  EXPECT_TRUE(comesTo(helper, 'T'));
  run_.reset();
  EXPECT_TRUE(comesTo(helper, 'Z'));
}

TEST_F(CompilingAhead, RestsTheCompilersOfASlowBuildToo) {
  const Path gcc = box_.write(
      "gcc", "#!/bin/sh\necho compiling $$ >>\"$STAND_IN_FOLDER/stand-in-log\"; exec sleep 600");
  std::filesystem::permissions(gcc, std::filesystem::perms::owner_all);
  box_.options.environment["NVCC_CCBIN"] = gcc;
  // The helper has the lowest priority, so a plain case is held until nvcc has started.
  start("clock=2450,block33=held,block1=hang",
        "launch/Baseline.Run/block33:health/Clock.*:library/CubBuild*");
  const int compiler = run_->processThatIs("compiling");
  box_.write("stand-in-release", "");
  run_->processThatIs("hanging");
  EXPECT_TRUE(comesTo(compiler, 'T'));
  run_.reset();
  EXPECT_TRUE(comesTo(compiler, 'Z'));
}

TEST_F(CompilingAhead, RestsWhileAKernelRacesTheCpu) {
  EXPECT_TRUE(comesTo(hangIn("memory/CpuLitmus.Run/memoryPinned_shapeSB"), 'T'));
}

}  // namespace
}  // namespace gb10
