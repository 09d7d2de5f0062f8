// Kernels as users have them, and what an offline run says of them.

#include "tests/probe_file/fixture.h"

namespace gb10::probe_file {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Sources : public ProbeFiles {
 protected:
  Keys ptx(const std::string& target, const std::string& directives = "",
           const std::string& body = "ret;", const std::string& moreParameters = "") {
    sandbox.write("cache/A/k_baseline.ptx",
                  fmt::format(".version 8.8\n.target {}\n.address_size 64\n.visible .entry "
                              "k_baseline(.param .u64 p{}) {} {{ {} }}\n",
                              target, moreParameters, directives, body));
    return {{"source", R"("cache/A/k_baseline.ptx")"}};
  }

  /// Why an offline run fails, or nothing if it passes.
  std::string offline(const Keys& keys, const std::string& target = "sm_121a") {
    const ProcessResult result = run(write(keys), {"--offline", "--target", target});
    EXPECT_EQ(result.status.code, reason().empty() ? 0 : 1) << result.errors;
    return reason();
  }
};

TEST_F(Sources, AWholeProgramNeedsNvccAndIsToldSo) {
  sandbox.write("my dir/values.h", "#define LIST 1, 2\n");
  sandbox.write("whole.cu", R"(#include <stdio.h>
#include <values.h>
constexpr int kValues[] = {LIST, MORE};
static_assert(sizeof kValues == 16);
namespace { template <size_t kSize> __global__ void k(int* out) { *out = kSize; } }
int main() { k<4><<<1, 1>>>(nullptr); k<8><<<1, 1>>>(nullptr); puts("done"); })");
  const Keys whole = {{"source", R"("whole.cu")"},
                      {"kernel", R"("k<4>")"},
                      {"include", R"("my dir")"},
                      {"defines", R"("MORE=3,4")"}};
  EXPECT_THAT(offline(whole),
              AllOf(HasSubstr(R"(set "compiler": "nvcc")"), Not(HasSubstr("bundle"))));
  const Keys nvcc = whole + Keys{{"compiler", R"("nvcc")"}};
  EXPECT_EQ(offline(nvcc), "");
  expectMistake(Keys{{"kernel", R"("k")"}} + nvcc, "give one of k<4>, k<8>");
  sandbox.write("my dir/values.h", "#error edited\n");
  EXPECT_THAT(offline(nvcc), HasSubstr("edited"));
}

TEST_F(Sources, AnNvccThatDoesNotWorkFailsNoCase) {
  sandbox.options.environment["NVCC_CCBIN"] = "/nonexistent/g++";
  const ProcessResult result = run(write({{"compiler", R"("nvcc")"}}), {"--offline"});
  EXPECT_EQ(result.status.code, 3);
  EXPECT_THAT(result.errors, HasSubstr("nvcc cannot compile even an empty file"));
}

TEST_F(Sources, AFatbinGivesTheImageThatTheDriverWouldChoose) {
  ptx("sm_90");
  ASSERT_EQ(shell(R"(p=cache/A/k_baseline.ptx
      for sm in 90 120; do ptxas -arch=sm_$sm $p -o $sm.cubin; done
      fatbinary --create=k.fatbin --image3=kind=elf,sm=90,file=90.cubin \
        --image3=kind=ptx,sm=90,file=$p --image3=kind=elf,sm=120,file=120.cubin
      fatbinary --create=old.fatbin --image3=kind=elf,sm=90,file=90.cubin)")
                .status.code,
            0);
  sandbox.useStandIn();
  EXPECT_EQ(run(write({{"source", R"("k.fatbin")"}})).status.code, 0);
  EXPECT_EQ(readReport(sandbox.path("report.json")).images.begin()->second.target, "sm_120");
  EXPECT_EQ(offline({{"source", R"("k.fatbin")"}}, "sm_100"), "");
  EXPECT_THAT(offline({{"source", R"("old.fatbin")"}}), HasSubstr("refused at load"));
}

TEST_F(Sources, ATritonKernelBringsItsBlockSharedMemoryAndHiddenArguments) {
  ptx("sm_121a", ".reqntid 64", "ret;", ", .param .u64 global, .param .u64 profile");
  ASSERT_EQ(shell("cd cache/A; ptxas -arch=sm_121a *.ptx -o k_baseline.cubin").status.code, 0);
  const auto record = [&](int shared) {
    sandbox.write("cache/A/k_baseline.json",
                  fmt::format(R"({{"shared": {}, "num_warps": 2, "num_ctas": 2,
                      "global_scratch_size": 128, "profile_scratch_size": 0}})",
                              shared));
  };
  record(4096);
  const Keys cache = Keys{{"source", R"("cache")"}, {"launch", R"({"grid": 3})"}} +
                     buffer(R"("count": "block", "expect": "2 * i + 1")");
  sandbox.useStandIn();
  EXPECT_EQ(run(write(cache)).status.code, 0) << reason();
  EXPECT_THAT(sandbox.read("stand-in-log"), HasSubstr("grid 6 block 64 cluster 2 shared 4096"));
  record(131072);
  EXPECT_THAT(offline(cache), HasSubstr("131072 bytes of shared memory"));

  expectMistake(Keys{{"arguments", "[]"}} + cache, "there are 0, but k_baseline takes 1. Triton");
  sandbox.write("cache/B/k_baseline.cubin", "");
  expectMistake(cache, "it has 2 builds of k_baseline; name one: A, B");
}

TEST_F(Sources, CachesAreReadAsTritonInductorAndCupyLeaveThem) {
  // Triton cuts the names of both kernels' files to the same 150 characters.
  const std::string stem = "triton_poi_fused_" + std::string(140, 'x');
  const auto addEntry = [&](const std::string& entry, const std::string& name) {
    const std::string file = fmt::format("inductor/triton/0/{}/{}", entry, name.substr(0, 150));
    sandbox.write("home/k.cu", "extern \"C\" __global__ void " + name +
                                   "(int* out, int n, void* scratch) { out[n] = 7; }");
    sandbox.write(file + ".json", R"({"shared": 0, "num_warps": 1, "global_scratch_size": 0})");
    sandbox.write(
        file + ".ttir",
        R"(tt.func public @k(%out: !tt.ptr<i32> {tt.divisibility = 16 : i32} loc("out"(#loc)),
                                     %n: i32 {tt.divisibility = 16 : i32} loc("n"(#loc))))");
    ASSERT_EQ(shell(fmt::format("nvcc -ptx -lineinfo -arch=sm_121a $PWD/home/k.cu -o {0}.ptx\n"
                                "ptxas -lineinfo -arch=sm_121a {0}.ptx -o {0}.cubin",
                                file))
                  .status.code,
              0);
  };
  addEntry("A", stem + '1');
  addEntry("B", stem + '2');
  const auto keysWith = [&](int n, const std::string& more = {}) {
    return Keys{
        {"source", R"("inductor")"},
        {"kernel", '"' + stem + "2\""},
        {"arguments", fmt::format(R"([{{"name": "out", "type": "s32", "count": 64, "expect": 7{}}},
                                              {{"name": "n", "type": "s32", "value": {}}}])",
                                  more, n)}};
  };
  expectMistake(keysWith(17), "arguments[1]: Triton compiled this kernel for multiples of 16");
  expectMistake(keysWith(32, R"(, "align": 4)"),
                "arguments[0]: Triton compiled this kernel for multiples of 16");
  EXPECT_EQ(offline(keysWith(32)), "");

  // Its line information names the home folder, and its PTX lies beside it.
  const ProcessResult bundled = shell(
      "HOME=$PWD/home gb10-cts bundle report.json --probe p.json --case user/Image.Run/default -o "
      "b.tar.gz\n"
      "tar xf b.tar.gz; ! grep -r $PWD/home gb10-cts-bundle; sh "
      "gb10-cts-bundle/source/*/compile-ptx.sh");
  EXPECT_EQ(bundled.status.code, 0) << bundled.output << bundled.errors;

  const ProcessResult cupy = shell(
      "mkdir cupy; { printf %040d 7; cat inductor/triton/0/A/*.cubin; } >cupy/0123.cubin\n"
      "gb10-cts inspect cupy --for sm_121; gb10-cts inspect cupy/0123.cubin\n"
      "gb10-cts new-probe cupy -o - --kernel " +
      stem + '1');
  EXPECT_EQ(cupy.status.code, 0) << cupy.errors;
  EXPECT_THAT(cupy.output, HasSubstr(R"("source": "cupy")"));
}

TEST_F(Sources, ARequiredBlockAndClusterAreTheDefault) {
  ptx("sm_121a", ".reqntid 96 .reqnctapercluster 2");
  ASSERT_EQ(shell("ptxas -arch=sm_121a cache/A/*.ptx -o k.cubin").status.code, 0);
  sandbox.useStandIn();
  EXPECT_EQ(run(write(Keys{{"source", R"("k.cubin")"}} +
                      buffer(R"("count": "block", "expect": "2 * i + 1")")))
                .status.code,
            0);
  EXPECT_THAT(sandbox.read("stand-in-log"), HasSubstr("grid 2 block 96 cluster 2"));
}

TEST_F(Sources, OfflineFindsWhatDoesNotCompile) {
  sandbox.write("bad.cu", "nonsense");
  const Keys bad = {{"source", R"("bad.cu")"}};
  EXPECT_THAT(offline(bad), HasSubstr("refused at compile"));
  EXPECT_THAT(offline(ptx("sm_90", "", "nonsense;")), HasSubstr("refused at load"));
  const Keys refused = {{"refusals", R"([{"stage": "compile"}])"}};
  EXPECT_EQ(offline(refused + bad), "");
  EXPECT_NE(offline(refused), "");
}

TEST_F(Sources, OfflineHoldsCodeToTheTargetsRules) {
  for (const char* const target : {"sm_20", "sm_52", "sm_90", "sm_120f"})
    EXPECT_EQ(offline(ptx(target)), "") << target;
  for (const char* const target : {"sm_90a", "sm_120a"}) {
    EXPECT_THAT(offline(ptx(target)), HasSubstr("refused at load")) << target;
    EXPECT_THAT(offline({{"target", fmt::format("\"{}\"", target)}}), HasSubstr("refused at load"));
  }
  EXPECT_EQ(offline(ptx("sm_90a"), "sm_90a"), "");
  EXPECT_THAT(offline(ptx("sm_90", "", "trap;")), HasSubstr("is to trap"));
  EXPECT_THAT(offline(buffer(R"("count": 32, "expect": "reference")") +
                      Keys{{"reference", R"({"target": "sm_86"})"}}),
              HasSubstr("refused at load"));
}

TEST_F(Sources, OfflineHoldsEachCaseToTheTargetsLimits) {
  const std::map<std::string, std::string> launches = {
      {R"({"smem": 101377})",
       "101377 bytes of shared memory, 0 of them static; the limit is 101376"},
      {R"({"block": 2048})", "its block is 2048"},
      {R"({"block": [64, 32]})", "its block has 2048 threads"},
      {R"({"grid": [1, 65536]})", "Y may be from 1 to 65535"},
      {R"({"cluster": 9})", "its cluster has 9 blocks"},
      {R"({"cluster": 2, "grid": 3})", "no whole number of clusters"},
      {R"({"block": 1024, "grid": 49, "cooperative": true})", "49 blocks; 48 can run at once"}};
  for (const auto& [launch, cause] : launches)
    EXPECT_THAT(offline({{"launch", launch}}), HasSubstr(cause));
  EXPECT_EQ(offline({{"launch", R"({"smem": 101376, "block": 1024, "cluster": 8})"}}), "");
  EXPECT_EQ(offline({{"launch", R"({"smem": 147456})"}}, "sm_90a"), "");
  EXPECT_THAT(offline(ptx("sm_90", ".maxntid 16")), HasSubstr("launch bounds allow 16"));
}

TEST_F(Sources, OfflineCountsTheRegistersOfPtxToo) {
  sandbox.write("many.cu", R"(extern "C" __global__ void many(unsigned* out) {
    volatile unsigned* const words = out;
    unsigned kept[100];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) kept[i] = words[i];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) words[i] = kept[99 - i];
  })");
  for (const char* const target : {R"("sm_121a")", R"("compute_121a")"}) {
    const Keys many = {{"source", R"("many.cu")"}, {"kernel", R"("many")"}, {"target", target}};
    EXPECT_EQ(offline(many + Keys{{"launch", R"({"block": 256})"}}), "") << target;
    EXPECT_THAT(offline(many + Keys{{"launch", R"({"block": 1024})"}}), HasSubstr("registers each"))
        << target;
  }
}

TEST_F(Sources, OfflineDoesNotPassAnErrorThatTheRulesDoNotGive) {
  const auto expecting = [&](const char* error) {
    run(write({{"launch", R"({"block": 2048})"},
               {"refusals", fmt::format(R"([{{"stage": "launch", "cuda_error": "{}"}}])", error)}}),
        {"--offline"});
    return reason();
  };
  EXPECT_EQ(expecting("INVALID_VALUE"), "");
  EXPECT_THAT(expecting("OUT_OF_MEMORY"), HasSubstr("That should give CUDA_ERROR_INVALID_VALUE"));
}

TEST_F(Sources, ACompilersMessageLosesTheValueOfASecretDefine) {
  sandbox.write("bad.cu", "int value = API_SECRET;");
  EXPECT_THAT(offline({{"source", R"("bad.cu")"}, {"defines", R"(["API_SECRET=hunter2hunter2"])"}}),
              HasSubstr(R"("<secret>" is undefined)"));
  EXPECT_THAT(sandbox.read("report.json"), testing::Not(HasSubstr("hunter2")));
}

TEST_F(Sources, OfflineAgreesWithARunOnWhichCasesAreRefused) {
  const Path file = write(
      {{"matrix", R"({"block": [1024, 1025], "smem": ["max", "maxPlus1"]})"},
       {"refusals",
        R"([{"when": {"block": 1024}, "stage": "configure", "cuda_error": "invalid_value"}])"}});
  const auto endings = [&] {
    std::vector<std::string> found;
    for (const CaseResult& result : readReport(sandbox.path("report.json")).cases) {
      if (result.probe != "Kernels") found.emplace_back(nameOf(result.verdict));
    }
    return found;
  };
  run(file, {"--offline"});
  EXPECT_THAT(endings(), ElementsAre("fail", "pass", "fail", "fail"));
  sandbox.useStandIn();
  run(file);
  EXPECT_THAT(endings(), ElementsAre("fail", "pass", "fail", "fail"));
}

}  // namespace
}  // namespace gb10::probe_file
