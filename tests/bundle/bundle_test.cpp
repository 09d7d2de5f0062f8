#include <cstring>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "reports/report_file.h"
#include "tests/common/sandbox.h"

namespace gb10 {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kBaseline = "launch/Baseline.Run/block33";

class Bundle : public testing::Test {
 protected:
  void runCase(const std::string& id, const std::string& script,
               std::vector<std::string> options = {}) {
    id_ = id;
    sandbox_.useStandIn(script);
    options.insert(options.begin(), {"run", "--filter", id, "--report", "r.json"});
    const ProcessResult ran = sandbox_.cts(options);
    ASSERT_LE(ran.status.code, 1) << ran.output << ran.errors;
  }

  /// Bundles the case and unpacks it. Gives what the command printed.
  std::string bundle() {
    const ProcessResult made = sandbox_.cts({"bundle", "r.json", "--case", id_, "-o", "b.tar.gz"});
    EXPECT_EQ(made.status.code, 0) << made.errors;
    files_ = sandbox_.run({"sh", "-c", "rm -rf gb10-cts-bundle; tar -xzvf b.tar.gz"}).output;
    return made.output;
  }

  void expectRefusal(int status, const std::string& cause) {
    const ProcessResult made = sandbox_.cts({"bundle", "r.json", "--case", id_, "-o", "b.tar.gz"});
    EXPECT_EQ(made.status.code, status);
    EXPECT_THAT(made.errors, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(sandbox_.path("b.tar.gz")));
  }

  void build() {
    const ProcessResult built = sandbox_.run(
        {GB10_CTS_COMPILER, "-std=c++17", "-Wall", "-Werror", "-Wl,--allow-shlib-undefined",
         "-isystem", GB10_CTS_CUDA_INCLUDE_DIR, "gb10-cts-bundle/repro.cpp", "-o", "repro",
         buildFolder() / "stand-in/libcuda.so.1"});
    ASSERT_EQ(built.status.code, 0) << built.errors;
  }

  /// Runs the standalone program on a driver that misbehaves as the script says.
  void expectRepro(const std::string& script, int status, const std::string& words) {
    sandbox_.useStandIn(script);
    const ProcessResult ran = sandbox_.run({"sh", "-c", "cd gb10-cts-bundle && ../repro"});
    EXPECT_EQ(ran.status.code, status) << script;
    EXPECT_THAT(ran.output, HasSubstr(words));
  }

  void editReport(const std::function<void(Report&)>& edit) {
    Report report = readReport(sandbox_.path("r.json"));
    edit(report);
    writeReport(sandbox_.path("r.json"), report);
  }

  Sandbox sandbox_;
  std::string id_;
  std::string files_;
};

TEST_F(Bundle, ReproducesWrongOutputAndTellsItFromAFix) {
  runCase(kBaseline, "block33=wrong", {"--timeout", "2"});
  EXPECT_THAT(bundle(), AllOf(HasSubstr("ended as in the report"), Not(HasSubstr("lacks"))));
  for (const char* const file :
       {"/report.json", "/README.md", "/baseline.cu", ".cubin", "/expected0.bin"}) {
    EXPECT_THAT(files_, HasSubstr(file));
  }
  EXPECT_EQ(readReport(sandbox_.path("gb10-cts-bundle/report.json")).cases.at(0).verdict,
            Verdict::kFail);
  build();
  expectRepro("block33=wrong", 1, "element 32 is 0x00000042, not 0x00000041");
  expectRepro("", 0, "AS EXPECTED");
  expectRepro("block33=idle", 1, "33 of 33 differ");
  expectRepro("block33=overrun", 1, "guard band: 4 of 1024 differ");
  expectRepro("block33=fault", 1, "CUDA_ERROR_LAUNCH_FAILED at sync");
  expectRepro("block33=hang", 1, "timed out");
  expectRepro("cuInit=100", 2, "CANNOT RUN");
}

TEST_F(Bundle, ReproducesAFaultAndClaimsNoPassWithoutOutput) {
  runCase(kBaseline, "block33=fault");
  EXPECT_THAT(bundle(), HasSubstr("It lacks: The expected output"));
  build();
  expectRepro("block33=fault", 1, "CUDA_ERROR_LAUNCH_FAILED at sync");
  expectRepro("", 3, "UNDECIDED");
}

TEST_F(Bundle, KeepsTheStepsUpToAHang) {
  runCase(kBaseline, "block33=hang", {"--timeout", "2"});
  EXPECT_THAT(bundle(), HasSubstr("ended as in the report"));
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/repro.cpp"),
              AllOf(HasSubstr("{33, 1, 1}"), HasSubstr("cuCtxSynchronize")));
}

TEST_F(Bundle, ReproducesAnIllegalLaunchThatIsAccepted) {
  runCase("launch/IllegalBlock.Run/block1025_grid1_cluster0_smem0", "block1025=accept");
  bundle();
  build();
  expectRepro("block1025=accept", 1, "no call gave CUDA_ERROR_INVALID_VALUE at launch");
  expectRepro("", 0, "CUDA_ERROR_INVALID_VALUE at launch");
  expectRepro("cuFuncSetAttribute=1", 1, "CUDA_ERROR_INVALID_VALUE at configure");
}

TEST_F(Bundle, RepeatsTheFindingOfAProbesOwnCheck) {
  // The stand-in computes no conv, so the output stays poison.
  runCase("ssm_conv/ConvLengths.Run/kernelTuned_biasOn_siluOn_width4_channels64_tokens17_seqs2",
          "");
  EXPECT_THAT(bundle(), HasSubstr("lacks: Expected bytes"));
  const std::string reference = sandbox_.read("gb10-cts-bundle/reference/conv.bin");
  ASSERT_EQ(reference.size(), 2 * 17 * 64 * 2 * sizeof(double));
  double first = 0;
  std::memcpy(&first, reference.data(), sizeof first);
  build();
  expectRepro("", 1, fmt::format("was never written; expected {:.9g} within", first));
  // Each run has addresses of its own, also inside a structure.
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/repro.cpp"), HasSubstr(".with(0, buffer0)"));
}

TEST_F(Bundle, ReplaysATensorMap) {
  runCase("tma/TensorLoad.Run/rank3_typeU8_block128_smem16384", "");
  bundle();
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/repro.cpp"), HasSubstr("{value(map0), "));
  build();
  expectRepro("", 1, "wrong output");
}

TEST_F(Bundle, SaysWhenTheCaseEndsOtherwiseNow) {
  runCase(kBaseline, "block33=flaky");
  EXPECT_THAT(bundle(), HasSubstr("OTHERWISE"));
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/README.md"), HasSubstr("ended otherwise"));
}

TEST_F(Bundle, HasSourceAndImagesWithNoGpuAndSaysWhatItLacks) {
  runCase(kBaseline, "block33=wrong");
  sandbox_.useStandIn("cuInit=100");
  EXPECT_THAT(bundle(),
              AllOf(HasSubstr("no standalone program"), HasSubstr("lacks: The case's inputs")));
  EXPECT_THAT(files_,
              AllOf(HasSubstr("/baseline.cu"), HasSubstr(".cubin"), Not(HasSubstr("repro.cpp"))));
}

TEST_F(Bundle, HasNoProgramForWhatOneCannotShow) {
  runCase("device/Attribute.Run/nameWarpSize", "");
  EXPECT_THAT(bundle(), HasSubstr("launches no kernel"));
  runCase(
      "ssm_conv/ConvLayouts.Run/"
      "kernelLibrary_siluOn_layoutPadded_width3_channels136_tokens21_seqs3",
      "");
  EXPECT_THAT(bundle(), HasSubstr("a library launches"));
  runCase(
      "ssm_conv/ConvPageEdges.Run/"
      "kernelTuned_typeBf16_biasOn_siluOn_edgeEnd_width4_channels256_tokens63_seqs1",
      "");
  EXPECT_THAT(bundle(), HasSubstr("calls cuMemAddressReserve"));
  runCase("launch/NonPortableCluster.Run/block1_grid1_cluster9_smem0", "");
  editReport(
      [](Report& report) { report.environment["device"].set("compute_capability", "12.0"); });
  EXPECT_THAT(bundle(), HasSubstr("the report is from"));
  EXPECT_THAT(files_, Not(HasSubstr("repro.cpp")));
}

TEST_F(Bundle, HoldsTheModuleThatTheAssemblerWasGiven) {
  runCase("toolchain/PtxTarget.Run/featurePtxSm100a_targetSm121a", "", {"--offline"});
  bundle();
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/source/kernel.ptx"), HasSubstr(".target sm_100a"));
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/source/compile.sh"), HasSubstr("ptxas -arch=sm_121a"));
}

TEST_F(Bundle, RefusesImagesThatAreNotTheReports) {
  runCase(kBaseline, "");
  editReport([](Report& report) {
    ImageInfo image = report.images.begin()->second;
    image.sha256 = std::string(64, 'a');
    report.images = {{image.sha256, image}};
    report.cases[0].images = {image.sha256};
  });
  expectRefusal(3, "the report's has " + std::string(64, 'a'));
  sandbox_.useStandIn("cuInit=100");
  expectRefusal(3, "the source is the same");
}

TEST_F(Bundle, LaunchesNoForeignCodeOnAReportsWord) {
  runCase("retarget/Marker.Run/kernelMarker_fromSm100a_patchSmByte", "");
  editReport([](Report& report) { report.settings.exploratory = true; });
  std::filesystem::remove(sandbox_.path("stand-in-log"));
  EXPECT_THAT(bundle(), AllOf(HasSubstr("Give --exploratory"), Not(HasSubstr("lacks: The image"))));
  EXPECT_FALSE(std::filesystem::exists(sandbox_.path("stand-in-log"))) << "the driver was opened";
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/README.md"), HasSubstr("**patched**"));
}

TEST_F(Bundle, TakesNoFileToRunFromAReport) {
  runCase(kBaseline, "");
  editReport([](Report& report) { report.settings.probes = {"mine.json"}; });
  expectRefusal(2, "--probe");
  editReport([](Report& report) { report.settings = {.ssmLibrary = "libmine.so"}; });
  expectRefusal(2, "own library");
  editReport([](Report& report) { report.settings = {.sabotage = true}; });
  expectRefusal(2, "sabotage");
  id_ = "launch/*";
  expectRefusal(2, "has no case 'launch/*'");
  editReport([&](Report& report) {
    report.settings = {};
    report.cases[0].id = id_;
  });
  expectRefusal(2, "there is no case launch/*");
}

TEST_F(Bundle, RunsAThoroughVoteAsThoroughlyAndNoSoakAtAll) {
  runCase("units/EveryLane.Run/workCvtTf32Rna", "clock=2450", {"--thorough"});
  bundle();
  EXPECT_THAT(sandbox_.read("gb10-cts-bundle/rerun.json"), HasSubstr(R"("sets":1048576)"));
  std::filesystem::remove(sandbox_.path("b.tar.gz"));
  editReport([](Report& report) { report.probes.begin()->second.traits = {Trait::kSoak}; });
  expectRefusal(2, "a soak can cut");
}

TEST_F(Bundle, ItsProgramNamesAFaultyUnitByItself) {
  const std::string faulty = "clock=2450,bad_in=addc.u32,bad_lane=17.2.5";
  runCase("units/EveryLane.Run/workCarries", faulty);
  bundle();
  build();
  // The stand-in plays these kernels from the suite's tables, which it looks for beside the
  // program.
  sandbox_.run(
      {"sh", "-c", "mkdir bin; mv repro bin; ln -s bin/repro \"$0\" .", buildFolder() / "share"});
  expectRepro(faulty, 1,
              "SM 17, quarter 2, lane 5 is wrong in 100 of 100 runs\n  word 0 of its result is 0x");
  expectRepro("clock=2450", 0, "addc.u32: 192 of 192 quarters answered, and 0 lanes were outvoted");
  expectRepro("clock=2450,bad_in=addc.u32", 1, "a sound unit against the CPU: element 7 is");
  expectRepro("clock=2450,absent_sm=9", 3, "not every unit answered");
}

}  // namespace
}  // namespace gb10
