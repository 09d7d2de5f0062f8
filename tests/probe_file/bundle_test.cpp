// A probe file's bundle, as the one who receives it uses it.

#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::HasSubstr;
using testing::Not;

class ProbeBundles : public ProbeFiles {
 protected:
  /// Bundles a case of the last run into gb10-cts-bundle/.
  ProcessResult bundle(const std::string& point) {
    ProcessResult made = sandbox.cts({"bundle", "--probe", "p.json", "report.json", "--case",
                                      "user/File.Run/" + point, "-o", "b.tar.gz"});
    EXPECT_EQ(made.status.code, 0) << made.errors;
    EXPECT_EQ(shell("rm -rf gb10-cts-bundle; tar xf b.tar.gz").status.code, 0);
    return made;
  }

  void buildProgram() {
    const ProcessResult built = sandbox.run(
        {GB10_CTS_COMPILER, "-std=c++17", "-Wall", "-Werror", "-Wl,--allow-shlib-undefined",
         "-isystem", GB10_CTS_CUDA_INCLUDE_DIR, "gb10-cts-bundle/repro.cpp", "-o", "repro",
         buildFolder() / "stand-in/libcuda.so.1"});
    ASSERT_EQ(built.status.code, 0) << built.errors;
  }

  void expectProgram(const std::string& script, int status, const std::string& words) {
    sandbox.useStandIn(script);
    const ProcessResult ran = shell("cd gb10-cts-bundle; ../repro");
    EXPECT_EQ(ran.status.code, status) << script;
    EXPECT_THAT(ran.output, HasSubstr(words));
  }
};

TEST_F(ProbeBundles, TheProgramKnowsTheToleranceAndNeedsNoGpuToBeMade) {
  // As f32, the kernel's words are subnormals that lie 1.4e-45 apart. All are one step off.
  sandbox.useStandIn("block32=wrong");
  run(write({{"arguments", R"([{"name": "p", "type": "struct", "fields": [{"name": "out",
      "type": "f32", "count": 32, "expect": "2 * i * 1.4013e-45", "tolerance": {"absolute": 2e-45}}]}])"}}));
  sandbox.useStandIn("cuInit=100");
  const ProcessResult made = bundle("default");
  EXPECT_THAT(made.output, Not(HasSubstr("lacks")));
  EXPECT_EQ(made.errors.find("warning"), std::string::npos);
  buildProgram();
  expectProgram("block32=wrong", 1, "p.out: 1 of 32 differ");
  expectProgram("", 0, "AS EXPECTED");
  expectProgram("block32=idle", 1, "32 of 32 differ");
  expectProgram("block32=overrun", 1, "guard band: 4 of 1024 differ");
}

TEST_F(ProbeBundles, TheProgramOfAFaultGoesOnToCheckAMendedKernel) {
  sandbox.useStandIn("block33=overread");
  run(write(buffer(R"("count": 33, "expect": "reference")") +
            Keys{{"page_edges", "true"},
                 {"launch", R"({"block": 33})"},
                 {"reference", R"({"target": "sm_120"})"}}));
  EXPECT_THAT(bundle("pageEdgeEnd").output, HasSubstr("ended as in the report"));
  buildProgram();
  expectProgram("block33=overread", 1, "CUDA_ERROR_ILLEGAL_ADDRESS at sync");
  expectProgram("", 0, "With out ending at an unmapped page");
  expectProgram("block33=idle", 1, "the reference kernel changed nothing");
}

TEST_F(ProbeBundles, ItsScriptAndProbeFileWorkWithoutTheOriginals) {
  sandbox.write("own/inc/first.h", "#define NAME <second.h>\n#include NAME\n");
  sandbox.write("own/inc/second.h",
                "#include <cstdint>\nint twice(std::int32_t x) { return 2 * x; }");
  sandbox.write("own/k.cu", R"(#include <first.h>
extern "C" __global__ void k_baseline(int* out) { out[threadIdx.x] = twice(threadIdx.x) + 1; })");
  sandbox.write("own/one.bin", std::string("\1\0\0\0", 4));
  sandbox.write("own/two.bin", std::string("\2\0\0\0", 4));
  sandbox.useStandIn();
  run(write(buffer(R"("expect": {"file": "own/{data}.bin"})") +
            Keys{{"source", R"("own/k.cu")"},
                 {"include", R"(["own/inc"])"},
                 {"options", R"(["-default-device"])"},
                 {"matrix", R"({"block": 1, "data": ["one", "two"]})"}}));
  bundle("block1_dataTwo");
  const ProcessResult used = shell(R"(rm -r own; cd gb10-cts-bundle
      gb10-cts run --probe probe.json --report ../report.json || true
      rm images/fill-shared.cubin; cp images/*.cubin ../before.cubin; rm images/*
      sh source/*/compile-*.sh
      cmp images/*.cubin ../before.cubin)");
  EXPECT_EQ(used.status.code, 0) << used.output << used.errors;
  EXPECT_THAT(reason(), HasSubstr("is 1 [0x1] instead of 2"));
}

TEST_F(ProbeBundles, TheProgramIsTriedAndHasTheWholeOfALongSymbol) {
  const std::string name = 'k' + std::string(1500, 'x');
  sandbox.write("long.cu", "extern \"C\" __global__ void " + name + "(int* out) { *out = 0; }");
  sandbox.useStandIn();
  // The stand-in runs no such kernel, and so leaves the buffer as it should be.
  run(write(buffer(R"("count": 1, "fill": 0, "expect": 0)") +
            Keys{{"source", R"("long.cu")"}, {"kernel", '"' + name + '"'}}));
  EXPECT_THAT(bundle("default").output, HasSubstr("It was tried, and ended with exit status 0"));
}

TEST_F(ProbeBundles, AProgramThatFailsWhereItsCasePassesIsLeftOut) {
  sandbox.useStandIn();
  run(write({}));
  // Only the program maps its buffers page by page.
  sandbox.useStandIn("mapped=wrong");
  EXPECT_THAT(
      bundle("default").output,
      HasSubstr("no standalone program: when it was tried, it failed although the case did not"));
  EXPECT_FALSE(exists(sandbox.path("gb10-cts-bundle/repro.cpp")));
}

TEST_F(ProbeBundles, WhatGitHubWouldRefuseIsWarnedOf) {
  sandbox.useStandIn();
  run(write(buffer(R"("count": "6.25M", "fill": 0, "expect": "anything")") +
            Keys{{"refusals", R"({"stage": "load", "cuda_error": "invalid_image"})"}}));
  const ProcessResult made = sandbox.cts({"bundle", "report.json", "--probe", "p.json", "--case",
                                          "user/File.Run/default", "-o", "b.tar"});
  EXPECT_EQ(made.status.code, 0);
  EXPECT_THAT(made.errors,
              testing::AllOf(HasSubstr("End it in .tar.gz"), HasSubstr("up to 25 MB")));
}

}  // namespace
}  // namespace gb10::probe_file
