// What the controls make of PTX and of outputs, with no driver.

#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "fixtures/cubin/contents.h"
#include "fixtures/probe/case.h"
#include "fixtures/reference/float_format.h"
#include "fixtures/toolchain/ptxas.h"
#include "suites/user/blame/resemblance.h"
#include "suites/user/blame/rounding.h"
#include "tests/common/sandbox.h"

namespace gb10::blame {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const Target kTarget = Target::nativeTo(121);

std::string compiled(const std::string& text, ImageKind kind, Target target = kTarget) {
  const Compilation made = compileCuda({"k.cu", text}, target, {"-lineinfo"}, kind);
  EXPECT_TRUE(made.succeeded) << made.log;
  return made.image;
}

std::string kernelOf(const std::string& body) {
  return "extern \"C\" __global__ void k(int* a, float* f) { const int i = threadIdx.x; " + body +
         " }";
}

PtxSource ptxOf(const std::string& body) {
  return {compiled(kernelOf(body), ImageKind::kPtx), "k"};
}

TEST(PtxEdits, AllAssembleAndNameNoFile) {
  const PtxSource source =
      ptxOf(R"(__shared__ int s[32]; int own[9]; own[a[0]] = 1; s[i] = own[a[1]];
      __syncthreads(); f[i] = __fdividef(f[1], s[31 - i]) + rsqrtf(f[2]); __syncthreads(); a[i] = s[0];)");
  EXPECT_THAT(source.text(),
              AllOf(Not(HasSubstr("k.cu")), Not(HasSubstr(".loc\t")), HasSubstr(".local")));
  EXPECT_TRUE(source.usesFloats());
  EXPECT_FALSE(ptxOf("f[i] = f[a[i]];").usesFloats());
  EXPECT_FALSE(PtxSource(source.text(), "other"));
  const std::string exact = source.withExactRounding().text();
  EXPECT_THAT(exact, AllOf(HasSubstr("div.rn.f32"), HasSubstr("rsqrt.approx"),
                           Not(HasSubstr("div.approx"))));
  const std::string delayed = source.withDelayedWarps(true);
  EXPECT_EQ(
      std::ranges::count(PtxSource(delayed, "k").statements(), "bra.uni", &PtxStatement::name),
      3 * 2);
  const std::string poisoned = source.withPoisonedLocals();
  EXPECT_THAT(poisoned, AllOf(HasSubstr("mov.b32 %r1, 0x7fa57fa5;"), HasSubstr("st.local.u8")));
  for (const std::string& ptx : {exact, delayed, poisoned}) {
    const Compilation made = Ptxas().build(ptx, kTarget, "-O0 --entry=k");
    EXPECT_TRUE(made.succeeded) << made.log;
  }
  const Target other = Target::nativeTo(90);
  EXPECT_TRUE(Ptxas().build(source.retargeted(other, "9.0").text(), other, "-O3").succeeded);
}

TEST(Resemblance, NeedsInstructionsThatFeedOneAnother) {
  const auto erratumOf = [](const std::string& body) { return resembledErratum(ptxOf(body)); };
  EXPECT_EQ(erratumOf("a[i] = max(max(a[1], -a[2]), a[3]);"),
            "ptxas-miscompiles-negation-in-three-way-max");
  EXPECT_EQ(erratumOf("a[i] = max(max(a[1], a[4]), a[3]); a[64] = -a[2];"), "");
  const auto permuting = [&](const std::string& selector) {
    return erratumOf(R"(asm("prmt.b32 %0, %1, 0, %2;" : "=r"(a[i]) : "r"(a[1]), "r"()" + selector +
                     "));");
  };
  EXPECT_EQ(permuting("0x8880"), "ptxas-miscompiles-prmt-sign-fill");
  EXPECT_EQ(permuting("0x3210"), "");
  EXPECT_EQ(permuting("a[2]"), "");
}

TEST(Rounding, TakesAFewStepsAndNothingGross) {
  std::vector<float> right(256);
  for (size_t index = 0; index < right.size(); ++index)
    right[index] = std::sin(static_cast<float>(index));
  const auto takes = [&](size_t index, float value) {
    std::vector<float> other = right;
    other[index] = value;
    return couldBeRounding(Case::bytesOf(right), Case::bytesOf(other));
  };
  EXPECT_TRUE(takes(5, right[5] * 1.00001F));
  EXPECT_TRUE(takes(0, 1e-6F));
  EXPECT_FALSE(takes(5, right[5] * 1.05F));
  EXPECT_FALSE(takes(4, -right[4]));
  for (size_t index = 1; index < right.size(); ++index)
    EXPECT_FALSE(takes(index, right[index] + 0.2F)) << index;

  std::vector<uint16_t> halves;
  for (const float value : right) halves.push_back(encode(kBf16, value));
  for (size_t index = 1; index < halves.size(); ++index) {
    std::vector<uint16_t> other = halves;
    ++other[index];
    EXPECT_TRUE(couldBeRounding(Case::bytesOf(halves), Case::bytesOf(other))) << index;
    other[index] = encode(kBf16, right[index] + 0.2);
    EXPECT_FALSE(couldBeRounding(Case::bytesOf(halves), Case::bytesOf(other))) << index;
  }
  EXPECT_FALSE(takes(5, NAN));
  EXPECT_FALSE(
      couldBeRounding(Case::bytesOf(std::vector{3, 90}), Case::bytesOf(std::vector{4, 90})));
}

TEST(Dependences, AreReadFromTheMachineCodeOfBothGenerations) {
  for (const int sm : {90, 121}) {
    const auto of = [&](const std::string& body) {
      const Dependences found = dependencesOf(
          asBytes(compiled(kernelOf(body), ImageKind::kCubin, Target::nativeTo(sm))), "k");
      return std::tuple(found.onOrder, found.onTimeOrPlace, found.onOtherBlocks);
    };
    EXPECT_EQ(of("f[i] = __ldg(f + 1) * a[i];"), std::tuple(false, false, false));
    EXPECT_EQ(of("atomicAdd(a + i, 1);"), std::tuple(false, false, true));
    EXPECT_EQ(of("atomicAdd(f + i, 1);"), std::tuple(true, false, true));
    EXPECT_EQ(of("a[i] = atomicAdd(a + 64 + i, 1);"), std::tuple(true, false, true));
    EXPECT_EQ(of("a[i] = ((volatile int*)a)[64 + i];"), std::tuple(true, false, true));
    EXPECT_EQ(of("__shared__ int s[9]; a[i] = atomicAdd(s + i, a[1]);"),
              std::tuple(true, false, false));
    EXPECT_EQ(of("a[i] = clock();"), std::tuple(false, true, false));
    EXPECT_EQ(of(R"(asm("mov.u32 %0, %%smid;" : "=r"(a[i]));)"), std::tuple(false, true, false));
  }
}

TEST(Variables, AreThoseThatTheLoaderWritesNoAddressInto) {
  const std::string cubin =
      compiled("__device__ int plain[4]; __device__ int* linked = plain; __constant__ int factor;" +
                   kernelOf(R"(printf("%d", linked[i] * factor); a[i] = (long)malloc(4);)"),
               ImageKind::kCubin);
  EXPECT_THAT(variablesOf(asBytes(cubin)), testing::UnorderedElementsAre("plain", "factor"));
  EXPECT_TRUE(readCubin(asBytes(cubin)).kernels.at(0).usesDeviceRuntime);
}

TEST(PlantedKernels, Compile) {
  const ProcessResult ran = Sandbox().cts(
      {"run", "--offline", "--probe", sourceFolder() / "tests/blame/planted/planted.json"});
  EXPECT_EQ(ran.status.code, 0) << ran.output << ran.errors;
}

}  // namespace
}  // namespace gb10::blame
