// `run --probe` as a user meets it.

#include "fixtures/toolchain/nvrtc.h"
#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(ProbeFiles, EachMistakeIsNamedWithItsKey) {
  sandbox.write("odd.bin", "12345");
  sandbox.write("two.bin", "12345678");
  sandbox.write("two.csv", "1,2\n3,4\n");
  sandbox.write("k.cubin", "text");
  const std::string many = '[' + join(std::vector<std::string>(65, "1"), ",") + ']';
  const std::vector<std::pair<Keys, std::string>> mistakes = {
      {{{"format_version", "2"}}, "format_version: this release reads version 1"},
      {{{"kernal", "1"}}, "kernal: unknown key"},
      {{{"kernel", R"("k")"}}, "kernel: k.cu has no kernel 'k'; it has idle<int>, k_baseline"},
      {{{"source", R"("gone.cu")"}}, "source: "},
      {{{"source", R"("odd.bin")"}}, "source: its name must end in"},
      {{{"source", R"("k.cubin")"}}, "source: it is not a cubin"},
      {{{"target", R"("blackwell")"}}, "target: "},
      {{{"defines", R"(["N={n}"])"}}, "defines[0]: the matrix has no axis 'n'"},
      {{{"options", R"(["-Iheaders"])"}}, "options: give folders of headers as"},
      {{{"include", R"(["gone"])"}}, "include[0]: "},
      {{{"patch", R"({"drop_info": [256]})"}}, "patch.drop_info[0]: 256 is not"},
      {{{"matrix", R"({"block": []})"}}, "matrix.block: the list is empty"},
      {{{"matrix", R"({"smem": ["1K", 1024]})"}}, "matrix.smem[1]: an earlier value"},
      {{{"matrix", R"({"blocks": [1, 2]})"}}, "matrix.blocks: nothing uses this axis"},
      {{{"matrix", fmt::format(R"({{"a": {0}, "b": {0}}})", many)}},
       "matrix: it has 4225 cases, and the limit is 4096"},
      {{{"matrix", R"({"grid": 1})"}, {"launch", R"({"grid": 2})"}}, "launch.grid: it is an axis"},
      {{{"arguments", "[]"}}, "arguments: there are 0, but k_baseline takes 1"},
      {buffer(R"("value": 1)"),
       "arguments[0]: the value has 4 bytes, but that parameter of k_baseline has 8"},
      {buffer(R"("value": "1 << 31")"), "arguments[0].value: 2147483648 does not fit s32"},
      {buffer(R"("count": 1)"), "arguments[0]: an output needs"},
      {buffer(R"("count": 1, "fill": 0)"), "a pass would show nothing"},
      {buffer(R"("count": "1G", "expect": 0)"), "arguments[0].count: 1073741824 is not"},
      {buffer(R"("count": 1, "expect": [1, 2])"), "arguments[0].expect: it has 2 values"},
      {buffer(R"("count": 9, "fill": 0, "expect": "out[i + 1]")"),
       "expect: at i = 8, out has 9 elements and none at 9"},
      {buffer(R"("count": 9, "expect": "i / 2.0")"), "expect: at i = 1, 0.5 does not fit s32"},
      {buffer(R"("count": 1, "expect": 0, "tolerance": {"absolute": 1})"),
       "tolerance: integers are"},
      {buffer(R"("expect": {"file": "odd.bin"})"), "expect.file: its 5 bytes"},
      {buffer(R"("expect": {"file": "two.csv"})"), "expect.file: it must hold the raw"},
      {buffer(R"("count": 3, "expect": {"file": "two.bin"})"),
       "it has 2 elements, but the buffer has 3"},
      {buffer(R"("count": 1, "expect": "reference")"), "expect: the file has no"},
      {buffer(R"("count": 1, "expect": "reference")") + Keys{{"reference", "{}"}},
       "reference: it is the very kernel"},
      {{{"refusals", R"([{"stage": "launch"}])"}},
       R"(refusals[0]: the key "cuda_error" is missing)"},
      {{{"refusals", R"([{"stage": "load", "cuda_error": "BAD"}])"}},
       "has no error CUDA_ERROR_BAD"},
      {{{"refusals", R"([{"stage": "compile", "when": {"n": 1}}])"}},
       "when.n: the matrix has no such"},
  };
  for (const auto& [keys, message] : mistakes) expectMistake(keys, message);
}

TEST_F(ProbeFiles, AMistakeGivesStatus2BeforeTheDriverStarts) {
  sandbox.useStandIn("cuInit=crash");
  const ProcessResult result = run(write({{"kernel", R"("k")"}}));
  EXPECT_EQ(result.status.code, 2);
  EXPECT_THAT(result.errors, HasSubstr("p.json: kernel: "));
  EXPECT_FALSE(exists(sandbox.path("report.json")));
}

TEST_F(ProbeFiles, ExamplesAreValidAndCompile) {
  const Path folder = dataFolder() / "examples";
  const ProcessResult result = run(folder, {"--offline"});
  EXPECT_EQ(result.status.code, 0) << result.output << result.errors;
  size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".json" || entry.path().stem() == "known-issues") continue;
    EXPECT_EQ(schemaErrors(entry.path(), "probe.schema.json"), "");
    ++files;
  }
  EXPECT_EQ(readReport(sandbox.path("report.json")).probes.size(), files + 1);
  EXPECT_EQ(schemaErrors(sandbox.path("report.json")), "");
  EXPECT_THAT(schemaErrors(write({{"kernal", "1"}}), "probe.schema.json"), HasSubstr("kernal"));
}

TEST_F(ProbeFiles, ASavedFileReadsAsACleanOne) {
  write({});
  sandbox.useStandIn();
  const Path file = sandbox.write(
      "saved.json",
      "\xEF\xBB\xBF// Mine\r\n{\"format_version\": 1, \"source\": \".\\\\k.cu\", \"kernel\": "
      "\"k_baseline\",\r\n"
      R"("matrix": {"smem": "48K", "target": ["SM_121A", "12.0f"], "block": "4"}, /* all */)"
      R"("arguments": [{"name": "out", "type": "INT32_T", "expect": [1, 3.0, "5", "0x7"]}]})");
  EXPECT_EQ(run(file).status.code, 0);
  EXPECT_THAT(verdicts(), testing::ElementsAre("block4_smem49152_targetSm121a pass",
                                               "block4_smem49152_targetSm120f pass"));
}

TEST_F(ProbeFiles, AWrongOrFaultingCaseCostsOnlyItself) {
  sandbox.useStandIn("block2=wrong,block3=overrun,block4=fault,block5=idle");
  EXPECT_EQ(run(write({{"matrix", R"({"block": [1, 2, 3, 4, 5, 6]})"}})).status.code, 1);
  EXPECT_THAT(verdicts(), testing::ElementsAre("block1 pass", "block2 fail", "block3 fail",
                                               "block4 fail", "block5 fail", "block6 pass"));
  EXPECT_THAT(sandbox.read("report.json"), HasSubstr("at 0, is poison (never written)"));
  EXPECT_EQ(schemaErrors(sandbox.path("report.json")), "");
}

TEST_F(ProbeFiles, ARefusalMustComeAsExpected) {
  sandbox.useStandIn();
  run(write(
      {{"matrix", R"({"block": [1024, 1025, 1026, 1027]})"},
       {"refusals",
        R"([{"when": {"block": [1024, 1025]}, "stage": "launch", "cuda_error": "invalid_value"},
                              {"when": {"block": 1026}, "stage": "load", "cuda_error": "invalid_value"}])"}}));
  EXPECT_THAT(verdicts(), testing::ElementsAre("block1024 fail", "block1025 pass", "block1026 fail",
                                               "block1027 fail"));
}

TEST_F(ProbeFiles, AReferenceMustAgreeAndDoSomething) {
  sandbox.useStandIn("block2=idle");
  const Keys compared = buffer(R"("count": 32, "expect": "reference")");
  run(write(compared +
            Keys{{"matrix", R"({"block": [1, 2]})"}, {"reference", R"({"target": "sm_120"})"}}));
  EXPECT_THAT(verdicts(), testing::ElementsAre("block1 pass", "block2 fail"));
  run(write(compared + Keys{{"reference", R"({"kernel": "idle<int>"})"}}));
  EXPECT_THAT(verdicts(), testing::ElementsAre("default fail"));
}

TEST_F(ProbeFiles, AnAccessPastEitherEndNamesItsBuffer) {
  sandbox.useStandIn("block33=overread,block34=underread");
  const Keys blocks = {{"matrix", R"({"block": [32, 33, 34]})"}};
  EXPECT_EQ(run(write(blocks)).status.code, 0);
  EXPECT_EQ(run(write(blocks + Keys{{"page_edges", "true"}})).status.code, 1);
  EXPECT_THAT(verdicts(),
              testing::ElementsAre("block32 pass", "block33 pass", "block34 pass",
                                   "block32_pageEdgeEnd pass", "block32_pageEdgeStart pass",
                                   "block33_pageEdgeEnd fail", "block33_pageEdgeStart pass",
                                   "block34_pageEdgeEnd pass", "block34_pageEdgeStart fail"));
  EXPECT_THAT(sandbox.read("report.json"), testing::AllOf(HasSubstr("past the end of out;"),
                                                          HasSubstr("before the start of out;")));
}

TEST_F(ProbeFiles, AKernelThatNeedsAlignmentIsNoFalseAlarmAtAnEdge) {
  sandbox.useStandIn("block33=vectors");
  const Keys edges = {{"launch", R"({"block": 33})"}, {"page_edges", "true"}};
  EXPECT_THAT(run(write(edges)).output,
              testing::AllOf(HasSubstr("of yours could not be checked"),
                             HasSubstr("Give that buffer"), Not(HasSubstr("Nothing to do"))));
  EXPECT_THAT(verdicts(), testing::ElementsAre("default pass", "pageEdgeEnd unsupported",
                                               "pageEdgeStart pass"));
  EXPECT_THAT(reason(), HasSubstr(R"(Give that buffer the "align")"));
  run(write(edges + buffer(R"("count": 33, "expect": "2 * i + 1", "align": 16)")));
  EXPECT_EQ(reason(), "");
}

TEST_F(ProbeFiles, AFaultThatNeedsNoEdgeBlamesNoBuffer) {
  sandbox.useStandIn("block32=fault");
  run(write({{"page_edges", "true"}}), {"--filter", "*End"});
  EXPECT_THAT(reason(), testing::AllOf(HasSubstr("fault at sync"), Not(HasSubstr("unmapped"))));
}

TEST_F(ProbeFiles, SabotageIsCaught) {
  sandbox.useStandIn();
  EXPECT_EQ(run(write({{"page_edges", "true"}}), {"--sabotage"}).status.code, 0);
  EXPECT_THAT(sandbox.read("report.json"), HasSubstr("sabotages_caught"));
}

TEST_F(ProbeFiles, ForeignCodeIsNotLaunched) {
  sandbox.useStandIn("block32=crash");
  const Source source = Source::fromText("k.cu", kSource, {});
  sandbox.write("k.cubin", compileCuda(source, Target::parse("sm_100a"), {}).image);
  run(write({{"source", R"("k.cubin")"}, {"patch", R"({"to": "native"})"}}));
  EXPECT_THAT(verdicts(), testing::ElementsAre("default unsupported"));
}

TEST_F(ProbeFiles, AChangedHeaderIsCompiledAgain) {
  sandbox.write(
      "uses.cu",
      std::string("#include <cstdint>\n#include <mine.h>\n__device__ Word word;") + kSource);
  const Path file = write({{"source", R"("uses.cu")"}, {"include", R"(["headers"])"}});
  sandbox.write("headers/mine.h", "using Word = std::uint32_t;");
  EXPECT_EQ(run(file, {"--offline"}).status.code, 0);
  sandbox.write("headers/mine.h", "#error changed");
  EXPECT_EQ(run(file, {"--offline"}).status.code, 1);
  EXPECT_THAT(sandbox.read("report.json"), Not(HasSubstr(sandbox.path("").string())));
}

}  // namespace
}  // namespace gb10::probe_file
