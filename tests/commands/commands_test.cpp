// run, list, merge and load as users call them.

#include <set>

#include <gmock/gmock.h>

#include "fixtures/probe/build.h"
#include "fixtures/toolchain/nvrtc.h"
#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using testing::Not;

class Commands : public testing::Test {
 protected:
  Commands() { box.useStandIn(); }

  void expectExit(const std::vector<std::string>& arguments, int status,
                  const std::string& message) {
    last = box.cts(arguments);
    EXPECT_EQ(last.status.code, status) << join(arguments, " ") << '\n' << last.errors;
    EXPECT_THAT(last.errors + last.output, HasSubstr(message));
  }

  void writeCubin(const std::string& name, const std::string& file, const std::string& target) {
    box.write(name, Build{.file = file}.compile(Target::parse(target)).image);
  }

  Sandbox box;
  ProcessResult last;
};

TEST_F(Commands, BadOptionsAreRefusedByName) {
  expectExit({"run", "--suite", "lunch"}, 2, "no suite 'lunch'. There are: cluster, ");
  expectExit({"run", "--suite", "launch", "--filter", "nothing*"}, 2, "select no case");
  expectExit({"run", "--seed", "12x"}, 2, "--seed");
  expectExit({"run", "--timeout", "0"}, 2, "--timeout");
  expectExit({"run", "--shard", "3/2"}, 2, "--shard's I");
  expectExit({"run", "--target", "sm_121a"}, 2, "needs --offline");
  expectExit({"run", "--suite", "launch", "--offline", "--target", "sm_250"}, 2, "does not know");
  expectExit(baselineRun({"--device", "1"}), 2, "no device 1");
  expectExit({"run", "--report", "."}, 2, "cannot write .");
  for (const auto& entry : std::filesystem::directory_iterator(box.path(""))) {
    EXPECT_THAT(entry.path().filename().string(), Not(HasSubstr("report")));
  }
}

TEST_F(Commands, MergeReplacesNoShardAndNeedsTheSameKnownIssues) {
  const auto runShard = [&](const std::string& index, const std::string& bug,
                            const std::string& space) {
    box.write("known.json",
              R"({"format_version": 1, "known_issues": [)" + space +
                  R"({"cases": "none", "outcome": "fault", "stage": "sync", "bug": ")" + bug +
                  "\"}]}");
    box.cts({"run", "--filter", "launch/Baseline.*", "--known-issues", "known.json", "--shard",
             index + "/2", "--report", index + ".json"});
  };
  runShard("1", "one", "");
  runShard("2", "another", "");
  expectExit({"merge", "1.json", "2.json", "-o", "all.json"}, 2, "list of known issues differs");
  runShard("2", "one", "\r\n  ");
  expectExit({"merge", "1.json", "2.json", "-o", "./2.json"}, 2, "is an input");
  EXPECT_EQ(box.run({"sh", "-c", "\"$0\" merge - 2.json -o 1.json <1.json",
                     buildFolder() / "bin/gb10-cts"})
                .status.code,
            2);
  expectExit({"merge", "1.json", "2.json", "-o", "all.json"}, 0, "Verdict: pass. 5 planned");
}

TEST_F(Commands, LaunchHasThousandsOfDistinctCasesAndShardsPartThem) {
  const std::vector<std::string> all = split(box.cts({"list", "--suite", "launch"}).output, '\n');
  EXPECT_GE(std::set(all.begin(), all.end()).size(), 3000);
  std::multiset<std::string> parts;
  for (const char* const shard : {"1/3", "2/3", "3/3"}) {
    for (const std::string& id :
         split(box.cts({"list", "--suite", "launch", "--shard", shard}).output, '\n'))
      parts.insert(id);
  }
  EXPECT_TRUE(parts == std::multiset(all.begin(), all.end()));
}

TEST_F(Commands, MergeNeedsEachShardOfOneRun) {
  for (const auto& [name, shard, seed] :
       {std::tuple{"1.json", "1/2", "1"}, {"2.json", "2/2", "1"}, {"other.json", "2/2", "9"}}) {
    ASSERT_EQ(box.cts({"run", "--suite", "launch", "--filter", "*IllegalBlock*", "--shard", shard,
                       "--seed", seed, "--report", name})
                  .status.code,
              0);
  }
  expectExit({"merge", "1.json", "2.json", "-o", "all.json"}, 0, "32 planned");
  EXPECT_EQ(schemaErrors(box.path("all.json")), "");
  expectExit({"merge", "1.json", "-o", "all.json"}, 3, "missing: 2");
  expectExit({"merge", "1.json", "1.json", "-o", "all.json"}, 2, "twice");
  expectExit({"merge", "1.json", "other.json", "-o", "all.json"}, 2, "another run");
}

TEST_F(Commands, AKnownIssueCoversJustItsFailure) {
  const auto list = [&](const std::string& scope) {
    box.write("known.json",
              "\xEF\xBB\xBF{\"format_version\": 1, // filed\r\n"
              R"("known_issues": [{"cases": "*/block33",
        "outcome": "fault", "stage": "sync", "cuda_error": "CUDA_ERROR_LAUNCH_FAILED",
        "bug": "https://example.com/1", "scope": )" +
                  scope + "}]}");
  };
  const std::vector<std::string> run = baselineRun({"--known-issues", "known.json"});
  list(R"({"sm": "12.1", "name": "gb10", "driver_from": 570.0, "driver_to": "580.0"})");
  EXPECT_EQ(schemaErrors(sourceFolder() / "examples/known-issues.json", "known-issues.schema.json"),
            "");
  expectExit(baselineRun({"--known-issues", sourceFolder() / "examples/known-issues.json"}), 0,
             "5 pass");
  expectExit(run, 1, "no longer fails");
  box.useStandIn("block33=wrong");
  expectExit(run, 1, "failed in another way");
  box.useStandIn("block33=fault");
  expectExit(run, 0, "4 pass, 1 known_issue");
  list(R"({"driver_from": "580.0.1"})");
  expectExit(run, 1, "4 pass, 1 fail");
  list(R"({"driver": 580})");
  expectExit(run, 2, "known_issues[0].scope");
}

TEST_F(Commands, LoadPrintsReceiptsAndWordsOnStandardError) {
  writeCubin("k.cubin", "launch/baseline.cu", "sm_121a");
  expectExit(
      {"load", "k.cubin", "k_baseline", "4", "3", "2", "0x4000"}, 0,
      "\n# out[0..7]: 00000001 00000003 00000005 00000007 00000000 00000000 00000000 00000000\n");
  EXPECT_EQ(last.output, "");
  EXPECT_THAT(last.errors, testing::ContainsRegex(R"(\[cuLaunchKernelEx\] +CUDA_SUCCESS)"));
  EXPECT_THAT(box.read("stand-in-log"), HasSubstr("grid 6 block 4 cluster 2 shared 16384"));
}

TEST_F(Commands, LoadFailsAtTheFirstFailingStageAndClampsNothing) {
  writeCubin("k.cubin", "launch/baseline.cu", "sm_121a");
  writeCubin("foreign.cubin", "launch/baseline.cu", "sm_100a");
  expectExit({"load", "foreign.cubin", "k_baseline"}, 1, "failed at load");
  expectExit({"load", "k.cubin", "k_other"}, 1, "failed at function");
  expectExit({"load", "k.cubin", "k_baseline", "32", "1", "1", "101377"}, 1, "failed at configure");
  expectExit({"load", "k.cubin", "k_baseline", "2048"}, 1, "failed at launch");
  EXPECT_THAT(last.errors, Not(HasSubstr("cuCtxSynchronize")));
  expectExit({"load", "k.cubin", "k_baseline", "32", "1", "1", "101376"}, 0, "# out");
  EXPECT_THAT(box.read("stand-in-log"), HasSubstr("shared 101376"));
  box.useStandIn("block1=fault,block2=hang,block3=crash");
  expectExit({"load", "k.cubin", "k_baseline", "1"}, 1, "failed at sync");
  expectExit({"load", "k.cubin", "k_baseline", "2", "--timeout", "1"}, 1, "timeout");
  expectExit({"load", "k.cubin", "k_baseline", "3"}, 1, "signal 11");
  box.useStandIn("cuInit=100");
  expectExit({"load", "k.cubin", "k_baseline"}, 3, "no GPU");
}

TEST_F(Commands, LoadRefusesBadInputBeforeItOpensTheDriver) {
  writeCubin("three.cubin", "launch/launch.cu", "sm_121a");
  box.write("text", "hello");
  expectExit({"load", "three.cubin", "k_identity"}, 2, "parameters of 8, 4, 4 bytes");
  expectExit({"load", "three.cubin", "k", "32x"}, 2, "block");
  expectExit({"load", "three.cubin", "k", "32", "1", "1", "-1"}, 2, "smem_bytes");
  expectExit({"load", "three.cubin", "k", "32", "0x80000000", "2"}, 2, "grid times clusterX");
  expectExit({"load", "missing.cubin", "k"}, 2, "missing.cubin");
  expectExit({"load", "text", "k"}, 2, "text: ");
  EXPECT_FALSE(exists(box.path("stand-in-log")));
}

}  // namespace
}  // namespace gb10
