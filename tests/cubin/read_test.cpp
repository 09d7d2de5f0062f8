#include <gmock/gmock.h>

#include "fixtures/cubin/cubin.h"
#include "fixtures/cubin/ptx.h"
#include "fixtures/golden/golden_device.h"
#include "fixtures/golden/launch_rules.h"
#include "support/error.h"
#include "tests/common/toolkit_sandbox.h"

namespace gb10 {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Shape = KernelInfo::Shape;
using Parameters = std::vector<KernelParameter>;

CubinInfo assembled(const std::string& sample, const std::string& target,
                    const std::vector<std::string>& options = {}) {
  const ToolkitSandbox bench;
  return readCubin(bench.bytes(bench.cubin(sample, target, options)));
}

/// What data/resources.ptx declares.
void expectResources(const std::vector<KernelInfo>& kernels) {
  ASSERT_EQ(kernels.size(), 2u);
  const KernelInfo& shaped = kernels[0];
  EXPECT_EQ(shaped.name, "shaped");
  EXPECT_EQ(shaped.parameters, (Parameters{{0, 1}, {8, 8}, {16, 20}, {36, 4}}));
  EXPECT_EQ(shaped.staticSharedBytes, 400u);
  EXPECT_EQ(shaped.requiredBlock, (Shape{64, 2, 1}));
  EXPECT_EQ(shaped.requiredCluster, (Shape{2, 3, 1}));
  EXPECT_FALSE(shaped.maxBlock || shaped.usesTcgen05);
  const KernelInfo& wide = kernels[1];
  EXPECT_EQ(wide.parameters, (Parameters{{0, 8}, {8, 5000}}));
  EXPECT_EQ(wide.staticSharedBytes, 0u);
  EXPECT_EQ(wide.maxBlock, (Shape{256, 1, 1}));
  EXPECT_FALSE(wide.requiredBlock || wide.requiredCluster);
}

TEST(ReadCubin, TellsEachTargetAndItsParameterBase) {
  for (const std::string target :
       {"sm_75", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100f", "sm_100a", "sm_103a", "sm_120a",
        "sm_121", "sm_121f", "sm_121a"}) {
    const CubinInfo cubin = assembled("trivial", target);
    EXPECT_EQ(cubin.target.name(), target);
    EXPECT_EQ(cubin.abiVersion, 8);
    EXPECT_EQ(cubin.kernels.at(0).parameterBase, parameterBaseOf(cubin.target.sm)) << target;
  }
}

TEST(ReadCubin, TellsTheTargetsOfCuda12InBothAbis) {
  if (!cuda12Sample("")) GTEST_SKIP() << "GB10_CTS_SAMPLES_DIR is not set";
  for (const std::string target :
       {"sm_80", "sm_90", "sm_90a", "sm_100a", "sm_120", "sm_120a", "sm_120f", "sm_121a"}) {
    const CubinInfo cubin = readCubin(asBytes(readFile(*cuda12Sample("k_" + target + ".cubin"))));
    EXPECT_EQ(cubin.target.name(), target);
    EXPECT_EQ(cubin.abiVersion, cubin.target.sm < 100 ? 7 : 8);
    EXPECT_EQ(cubin.kernels.at(0).name, "k");
  }
}

TEST(ReadCubin, GivesWhatTheSourceDeclaresHoweverItWasBuilt) {
  for (const char* target : {"sm_90", "sm_100a", "sm_121a"}) {
    for (const char* option : {"-O3", "-g", "--compile-only"}) {
      SCOPED_TRACE(std::string(target) + option);
      expectResources(assembled("resources", target, {option}).kernels);
    }
  }
}

TEST(ReadCubin, CountsRegistersAsTheAssemblerDoes) {
  const ToolkitSandbox bench;
  const std::string log = bench.succeed(
      {"sh", "-c", "ptxas -v -arch sm_121a -o k.cubin 2>&1 " + bench.ptx("trivial", "sm_121a")});
  const unsigned registers = readCubin(bench.bytes("k.cubin")).kernels.at(0).registers;
  EXPECT_THAT(log, HasSubstr("Used " + std::to_string(registers) + " registers"));
}

TEST(ReadCubin, SeesTcgen05EvenWhereAKernelOnlyLoads) {
  const CubinInfo cubin = assembled("oversized", "sm_100a");
  EXPECT_TRUE(cubin.findKernel("tensorMemory")->usesTcgen05);
  EXPECT_TRUE(cubin.findKernel("onlyLoads")->usesTcgen05);
  EXPECT_FALSE(cubin.findKernel("bigTile")->usesTcgen05);
  EXPECT_EQ(cubin.findKernel("absent"), nullptr);
}

TEST(ReadCubin, ChargesASyscallToTheKernelThatMakesIt) {
  const CubinInfo cubin = assembled("multicast", "sm_121a");
  EXPECT_THAT(cubin.syscallImports, ElementsAre("__cuda_syscall_cp_async_bulk_multicast"));
  EXPECT_EQ(cubin.findKernel("multicast")->syscallImports, cubin.syscallImports);
  EXPECT_THAT(cubin.findKernel("plain")->syscallImports, IsEmpty());
  EXPECT_THAT(assembled("multicast", "sm_90a").syscallImports, IsEmpty());
}

TEST(ReadCubin, RefusesEveryTruncation) {
  const ToolkitSandbox bench;
  const Bytes whole = bench.bytes(bench.cubin("trivial", "sm_121a"));
  for (size_t size = 0; size < whole.size(); ++size) {
    ASSERT_THROW(readCubin(ByteView(whole).first(size)), InputError) << size;
  }
}

TEST(CubinAt, MeasuresACubinAndNothingElse) {
  const ToolkitSandbox bench;
  for (const char* option : {"-O3", "--compile-only"}) {
    Bytes image = bench.bytes(bench.cubin("resources", "sm_121a", {option}));
    const size_t size = image.size();
    image.resize(size + 100, 0xff);
    EXPECT_EQ(cubinAt(image.data()).size(), size);
  }
  EXPECT_TRUE(cubinAt(".version 9.0").empty());
  EXPECT_TRUE(cubinAt("").empty());
}

TEST(ReadPtx, GivesWhatTheAssemblerGives) {
  const ToolkitSandbox bench;
  const PtxInfo ptx = readPtx(bench.read(bench.ptx("resources", "sm_120f")));
  EXPECT_EQ(ptx.target.name(), "sm_120f");
  EXPECT_EQ(ptx.version, 88u);
  expectResources(ptx.kernels);
}

TEST(ReadPtx, IsNotMisledByCommentsStringsOrDeclarations) {
  const PtxInfo ptx = readPtx(R"(// .target sm_50
      .version 9.0 /* .entry hidden() {} */ .target texmode_independent, sm_121a, debug
      .file 1 "a{.entry b.cu"
      .shared.v2.f32 used[0x10][2], unused[9];
      .extern .entry declared(.param .u32 a);
      .func helper() { tcgen05.fence::after_thread_sync; }
      .entry real .pragma "nounroll"; { { mov.u32 %r, used; } ld.shared.u32 %r, [used]; })");
  EXPECT_EQ(ptx.target.name(), "sm_121a");
  ASSERT_EQ(ptx.kernels.size(), 1u);
  EXPECT_EQ(ptx.kernels[0].name, "real");
  EXPECT_EQ(ptx.kernels[0].staticSharedBytes, 256u);
  EXPECT_FALSE(ptx.kernels[0].usesTcgen05);
}

TEST(DeviceFit, HoldsAKernelToTheLimitsThatAGb10Printed) {
  const GoldenDevice gb10 = readGoldenDevice(sourceFolder() / "golden/devices", "gb10");
  const auto limit = [&](std::string_view name) -> unsigned { return gb10.find(name)->value; };
  const unsigned shared = limit("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN");
  const unsigned threads = limit("MAX_THREADS_PER_BLOCK");
  const unsigned registers = limit("MAX_REGISTERS_PER_BLOCK") / threads;
  const auto passed = [&](const KernelInfo& kernel) {
    return LaunchRules::of(gb10.sm).limitsPassed(kernel);
  };

  EXPECT_THAT(passed({.registers = registers,
                      .staticSharedBytes = shared,
                      .requiredCluster = Shape{2, 2, 2},
                      .requiredBlock = Shape{threads, 1, 1}}),
              IsEmpty());
  EXPECT_THAT(passed({.staticSharedBytes = shared + 1}), ElementsAre(HasSubstr("101377 bytes")));
  EXPECT_THAT(passed({.requiredCluster = Shape{3, 3, 1}}), ElementsAre(HasSubstr("9 blocks")));
  EXPECT_THAT(passed({.requiredBlock = Shape{threads + 1, 1, 1}}), ElementsAre(HasSubstr("1025")));
  EXPECT_THAT(passed({.registers = registers + 1, .requiredBlock = Shape{threads, 1, 1}}),
              ElementsAre(HasSubstr("at 65 registers each, 896 fit")));
  EXPECT_THAT(passed({.usesTcgen05 = true}), ElementsAre(HasSubstr("tcgen05")));
}

}  // namespace
}  // namespace gb10
