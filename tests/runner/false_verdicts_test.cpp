// Ways in which a run could be green for nothing, red for nothing, or lose a file.

#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "support/text.h"
#include "tests/common/runs.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

class Verdicts : public testing::Test {
 protected:
  Verdicts() { box.useStandIn(); }

  int cts(const std::vector<std::string>& arguments) {
    last = box.cts(arguments);
    return last.status.code;
  }
  Report report() const { return readReport(box.path("report.json")); }

  void writeProbe(const std::string& more = "") const {
    box.write("v.h", "#define V 1\n");
    box.write("k.cu",
              "#include \"v.h\"\nextern \"C\" __global__ void k_baseline(int* out) { "
              "out[threadIdx.x] = 2 * threadIdx.x + V; }");
    box.write(
        "p.json",
        R"({"format_version": 1, "source": "k.cu", "kernel": "k_baseline", "matrix": {"block": [1, 32, 33, 64]},
        "arguments": [{"name": "out", "type": "s32", "count": "threads", "expect": "2 * i + 1"}]})" +
            more);
  }

  Sandbox box;
  ProcessResult last;
};

TEST_F(Verdicts, ARunThatCheckedNothingIsIncomplete) {
  EXPECT_EQ(cts({"run", "--filter", "tcgen05/Tcgen05Alloc.*"}), 3);
  EXPECT_THAT(last.output, HasSubstr("checked nothing"));
}

TEST_F(Verdicts, AnEmptyShardMergesWhole) {
  for (const char* const shard : {"1/2", "2/2"}) {
    EXPECT_EQ(cts({"run", "--filter", "launch/Baseline.Run/block32", "--shard", shard, "--report",
                   std::string(1, shard[0])}),
              0);
  }
  EXPECT_EQ(cts({"merge", "1", "2", "-o", "report.json"}), 0);
  EXPECT_EQ(report().count(Verdict::kPass), 1);
  EXPECT_EQ(cts({"run", "--filter", "nothing", "--shard", "1/2"}), 2);
}

TEST_F(Verdicts, TooLittleFreeMemoryIsIncompleteAndNoRegression) {
  ASSERT_EQ(cts(baselineRun()), 0);
  std::filesystem::rename(box.path("report.json"), box.path("before.json"));
  box.useStandIn("free=600");
  EXPECT_EQ(cts(baselineRun()), 3);
  EXPECT_EQ(endOf(baselineCase(report(), 33)), "pass: ok at compare");
  EXPECT_THAT(baselineCase(report(), 128).reason, HasSubstr("Too little is free"));
  EXPECT_EQ(cts({"diff", "before.json", "report.json"}), 3);
}

TEST_F(Verdicts, TheHostsWorkDoesNotCountAgainstTheTimeout) {
  box.useStandIn("cuMemAlloc=slow");
  EXPECT_EQ(cts({"run", "--filter", "launch/Baseline.Run/block32", "--timeout", "1"}), 0)
      << last.output;
  box.useStandIn("block33=slow");
  EXPECT_EQ(cts({"run", "--filter", "launch/Baseline.Run/block33", "--timeout", "1"}), 1);
}

TEST_F(Verdicts, AFullTemporaryFolderIsNoRefusal) {
  // It fails as ptxas does when it cannot write. The limit on a file's size stands for the full
  // disk.
  std::filesystem::permissions(
      box.write("ptxas",
                "#!/bin/sh\n[ $1 = --version ] && echo 'ptxas, V13.0.88' && exit\n"
                "echo 'ptxas fatal : Output file could not be opened' >&2; exit 255\n"),
      std::filesystem::perms::owner_all);
  const ProcessResult ran =
      box.run({"prlimit", "--fsize=500000", buildFolder() / "bin/gb10-cts", "run", "--offline",
               "--ptxas", "./ptxas", "--filter", "*featureMapa_targetSm90"});
  EXPECT_EQ(ran.status.code, 3);
  EXPECT_THAT(ran.output, HasSubstr("temporary folder is full"));
}

TEST_F(Verdicts, AFlakyKnownIssueMayFailOrPass) {
  box.write("known.json",
            R"({"format_version": 1, "known_issues": [{"cases": "*/block33", "flaky": true,
      "outcome": "wrong_output", "stage": "compare", "bug": "https://example.com/1"}]})");
  EXPECT_EQ(schemaErrors(box.path("known.json"), "known-issues.schema.json"), "");
  const std::vector<std::string> run =
      baselineRun({"--known-issues", "known.json", "--repeat", "2"});
  box.useStandIn("block33=flaky");
  EXPECT_EQ(cts(run), 0);
  EXPECT_EQ(baselineCase(report(), 33).verdict, Verdict::kKnownIssue);
  EXPECT_EQ(cts(run), 0);
  EXPECT_EQ(baselineCase(report(), 33).verdict, Verdict::kPass);
  box.useStandIn("block33=fault");
  EXPECT_EQ(cts(run), 1);
}

TEST_F(Verdicts, ResumeAndMergeRefuseResultsOfFilesThatHaveChanged) {
  for (const char* const changed : {"p.json", "k.cu", "v.h"}) {
    writeProbe();
    box.useStandIn();
    ASSERT_EQ(cts({"run", "--probe", "p.json", "--shard", "1/2", "--report", "1.json"}), 0);
    box.useStandIn("block33=break");
    ASSERT_EQ(cts({"run", "--probe", "p.json"}), 3);
    std::filesystem::remove(box.path("stand-in-break"));
    box.useStandIn();
    box.write(changed, box.read(changed) + "\n// changed\n");
    EXPECT_EQ(cts({"run", "--probe", "p.json", "--resume"}), 2) << changed;
    EXPECT_THAT(last.errors, HasSubstr("has changed since the run began"));
    ASSERT_EQ(cts({"run", "--probe", "p.json", "--shard", "2/2", "--report", "2.json"}), 0);
    EXPECT_EQ(cts({"merge", "1.json", "2.json", "-o", "all.json"}), 2) << changed;
  }
  writeProbe();
  EXPECT_EQ(cts({"run", "--probe", "p.json", "--resume"}), 1) << "the same files, saved anew";
}

TEST_F(Verdicts, MergeRefusesResultsOfALibraryThatHasChanged) {
  for (const std::string shard : {"1", "2"}) {
    box.write("conv.so", readFile(buildFolder() / "lib/libgb10cts_ssm.so.1") + shard);
    cts({"run", "--ssm-library", "conv.so", "--ssm-symbol", "gb10cts_ssm_conv_f32", "--filter",
         "*width4_channels1_*", "--shard", shard + "/2", "--report", shard});
  }
  EXPECT_EQ(cts({"merge", "1", "2", "-o", "all.json"}), 2);
  EXPECT_THAT(last.errors, HasSubstr("its library differs"));
}

TEST_F(Verdicts, TheReportReplacesNoInput) {
  writeProbe();
  box.write("known.json", R"({"format_version": 1, "known_issues": []})");
  std::filesystem::create_symlink("p.json", box.path("link.json"));
  for (const char* const input : {"p.json", "link.json", "k.cu", "./v.h", "known.json"}) {
    const std::string before = box.read(input);
    EXPECT_EQ(cts({"run", "--probe", "p.json", "--known-issues", "known.json", "--report", input}),
              2)
        << input;
    EXPECT_EQ(box.read(input), before);
  }
}

TEST_F(Verdicts, AnUnfinishedJournalIsSetAsideAndCanStillBeResumed) {
  box.useStandIn("block33=break");
  ASSERT_EQ(cts(baselineRun()), 3);
  std::filesystem::remove(box.path("stand-in-break"));
  box.useStandIn();
  ASSERT_EQ(cts(baselineRun()), 0);
  EXPECT_THAT(last.errors, HasSubstr("set aside as report.json.journal.old"));
  std::filesystem::rename(box.path("report.json.journal.old"), box.path("report.json.journal"));
  EXPECT_EQ(cts(baselineRun({"--resume"})), 1);
}

TEST_F(Verdicts, OutputsGoWhereTheirNamesSay) {
  const ProcessResult ran = box.run({"bash", "-ec", R"(
      "$0" run --filter 'launch/Baseline.*' --report r.json.gz; gzip -t r.json.gz
      "$0" run --filter 'launch/Baseline.*' --report - | "$0" diff r.json.gz -
      "$0" merge r.json.gz -o - | "$0" render - -o page.html.gz; zgrep -q '<script' page.html.gz
      echo earlier >log
      for name in /dev/stdout /dev/fd/1 -; do "$0" render r.json.gz -o $name >>log; done
      "$0" merge r.json.gz -o /dev/stdout >>log)",
                                     buildFolder() / "bin/gb10-cts"});
  ASSERT_EQ(ran.status.code, 0) << ran.errors;
  EXPECT_EQ(
      box.run({"grep", "-cE", "^(earlier|# gb10-cts: pass on .*|\"schema_version\": 1,)$", "log"})
          .output,
      "5\n");
  EXPECT_FALSE(exists(box.path("-")));
}

TEST(SelfTests, FailInsteadOfSkippingWhereThatIsForbidden) {
  Sandbox box;
  box.options.environment["GB10_CTS_SAMPLES_DIR"] = std::nullopt;
  for (const bool forbids : {false, true}) {
    box.options.environment["GB10_CTS_FORBID_SKIPS"] = forbids ? "1" : "0";
    const ProcessResult ran = box.run(
        {buildFolder() / "bin/inspect-tests", "--gtest_filter=Inspect.ReadsTheFatbinOfCuda12"});
    EXPECT_EQ(ran.status.code, forbids ? 1 : 0);
    EXPECT_EQ(contains(ran.output, "SKIPPED"), !forbids);
  }
}

}  // namespace
}  // namespace gb10
