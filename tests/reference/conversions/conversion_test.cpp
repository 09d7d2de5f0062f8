#include "fixtures/reference/conversion.h"

#include <bit>
#include <set>
#include <tuple>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "fixtures/verdict/errata.h"

namespace gb10 {
namespace {

using enum Rounding;

template <class Raw, class Half>
uint32_t inEachRounding(Rounding rounding, float value, Half (*nearest)(float),
                        Half (*inward)(float), Half (*down)(float), Half (*up)(float)) {
  const auto convert = rounding == NearestEven  ? nearest
                       : rounding == TowardZero ? inward
                       : rounding == Down       ? down
                                                : up;
  return static_cast<Raw>(convert(value)).x;
}

uint32_t narrowedByToolkit(const Conversion& form, float value) {
  const __nv_saturation_t saturation = form.satfinite ? __NV_SATFINITE : __NV_NOSAT;
  if (form.to == kE4m3) return __nv_cvt_float_to_fp8(value, saturation, __NV_E4M3);
  if (form.to == kE5m2) return __nv_cvt_float_to_fp8(value, saturation, __NV_E5M2);
  if (form.to == kE2m3) return __nv_cvt_float_to_fp6(value, __NV_E2M3, cudaRoundNearest);
  if (form.to == kE3m2) return __nv_cvt_float_to_fp6(value, __NV_E3M2, cudaRoundNearest);
  if (form.to == kE2m1) return __nv_cvt_float_to_fp4(value, __NV_E2M1, cudaRoundNearest);
  if (form.to == kUe8m0) {
    return __nv_cvt_float_to_e8m0(value, saturation,
                                  form.rounding == Up ? cudaRoundPosInf : cudaRoundZero);
  }
  if (form.to == kF16) {
    return inEachRounding<__half_raw>(*form.rounding, value, __float2half_rn, __float2half_rz,
                                      __float2half_rd, __float2half_ru);
  }
  return inEachRounding<__nv_bfloat16_raw>(*form.rounding, value, __float2bfloat16_rn,
                                           __float2bfloat16_rz, __float2bfloat16_rd,
                                           __float2bfloat16_ru);
}

uint32_t widenedByToolkit(const FloatFormat& from, uint8_t code) {
  if (from == kUe8m0) return __nv_cvt_e8m0_to_bf16raw(code).x;
  if (from == kE2m1) return __nv_cvt_fp4_to_halfraw(code, __NV_E2M1).x;
  if (from.bits() == 6)
    return __nv_cvt_fp6_to_halfraw(code, from == kE2m3 ? __NV_E2M3 : __NV_E3M2).x;
  return __nv_cvt_fp8_to_halfraw(code, from == kE4m3 ? __NV_E4M3 : __NV_E5M2).x;
}

// Both sides are monotonic, so agreeing on each side of every step is agreeing everywhere. The
// steps lie at the destination's numbers and halfway between them.
TEST(Conversion, NarrowsAsTheToolkitDoesAroundEveryStep) {
  for (const Conversion& form : allConversions()) {
    const bool isHalf = form.to.bits() == 16;
    if (form.from != kF32 || form.to == kTf32 || form.relu) continue;
    if (isHalf && (form.satfinite || form.packed)) continue;

    std::vector<uint32_t> centres = {1, 0x7F800000, 0x7FC00000, 0x7FFFFFFE};
    for (uint64_t code = 0; code <= form.to.maxFiniteCode(); ++code) {
      const double value = decode(form.to, code);
      if (value > 0) centres.push_back(encode(kF32, value));
      centres.push_back(encode(kF32, value + ulpOf(form.to, value) / 2));
    }
    for (const uint32_t centre : centres) {
      for (const uint32_t magnitude : {centre - 1, centre, centre + 1}) {
        for (const uint32_t input : {magnitude, magnitude | 0x80000000}) {
          ASSERT_EQ(form.apply(input), narrowedByToolkit(form, std::bit_cast<float>(input)))
              << form.instruction() << ' ' << std::hex << input;
        }
      }
    }
  }
}

TEST(Conversion, WidensAsTheToolkitDoes) {
  for (const Conversion& form : allConversions()) {
    if (form.from.bits() > 8 || form.relu) continue;
    for (uint32_t code = 0; code < 1U << form.from.bits(); ++code) {
      EXPECT_EQ(form.apply(code), widenedByToolkit(form.from, code))
          << form.instruction() << ' ' << code;
    }
  }
}

TEST(Conversion, FormsAreDistinct) {
  std::set<std::string> instructions;
  for (const Conversion& form : allConversions()) instructions.insert(form.instruction());
  EXPECT_EQ(instructions.size(), allConversions().size());
}

TEST(Conversion, RoundsTiesOfE2m1ToEven) {
  std::vector<uint32_t> codes;
  for (const float value : {0.25F, 0.75F, 1.25F, 1.75F, 2.5F, 3.5F, 5.0F, 7.0F, -0.25F, -5.0F}) {
    codes.push_back(
        conversionNamed("cvt.rn.satfinite.e2m1x2.f32").apply(std::bit_cast<uint32_t>(value)));
  }
  EXPECT_EQ(codes, (std::vector<uint32_t>{0, 2, 2, 4, 4, 6, 6, 7, 8, 14}));
}

// Corners that the ISA leaves open and Hopper cannot show. A B200's outputs are published in
// https://github.com/mlc-ai/TIRx-harness/tree/8123af3a/tools/tests/numsim/microtests/cases
TEST(Conversion, HasTheCornersOfAB200) {
  const std::tuple<const char*, uint32_t, uint32_t> rows[] = {
      {"cvt.rp.ue8m0x2.f32", 0xBF400000, 0x7F},
      {"cvt.rp.ue8m0x2.f32", 0x00400000, 0x00},
      {"cvt.rp.ue8m0x2.f32", 0x00400001, 0x01},
      {"cvt.rp.ue8m0x2.f32", 0x7F7FFFFF, 0xFF},
      {"cvt.rz.ue8m0x2.f32", 0x807FFFFF, 0x00},
      {"cvt.rz.ue8m0x2.f32", 0xFF800000, 0xFF},
      {"cvt.rz.satfinite.ue8m0x2.f32", 0xFF800000, 0xFE},
      {"cvt.rn.satfinite.e2m1x2.f32", 0x80000001, 0x8},
      {"cvt.rn.satfinite.relu.e2m1x2.f32", 0x80000001, 0x0},
      {"cvt.rn.satfinite.relu.e2m1x2.f32", 0xFFC00000, 0x7},
      {"cvt.rn.satfinite.tf32.f32", 0xFF7FFFFF, 0xFF7FE000 >> kTf32Shift},
      {"cvt.rz.satfinite.relu.tf32.f32", 0x7FC00000, 0x7FFFE000 >> kTf32Shift},
  };
  for (const auto& [instruction, input, output] : rows) {
    EXPECT_EQ(conversionNamed(instruction).apply(input), output)
        << instruction << std::hex << ' ' << input;
  }
}

TEST(Conversion, AllowsOnlyWhatTheIsaLeavesOpen) {
  const struct {
    const char* instruction;
    uint32_t input;
    uint32_t output;
    bool allowed;
  } rows[] = {
      {"cvt.rn.f16.f32", 0x7FC00000, 0xFE00, true},
      {"cvt.rn.f16.f32", 0x7FC00000, 0x7C00, false},
      {"cvt.rn.f16.f32", 0x7FC00000, 0x17FFF, false},
      {"cvt.rn.f16.f32", 0x80000000, 0x0000, false},
      {"cvt.rn.relu.f16.f32", 0x80000000, 0x8000, true},
      {"cvt.rn.relu.f16.f32", 0x00000000, 0x8000, false},
      {"cvt.rn.relu.f16.f32", 0xBF800000, 0x8000, false},
      {"cvt.rn.relu.f16.f32", 0xBF800000, 0x0000, true},
      {"cvt.rn.relu.f16.f32", 0xFFC00000, 0x0000, false},
      {"cvt.rz.satfinite.bf16.f32", 0xFF800000, 0xFF7F, true},
      {"cvt.rna.tf32.f32", 0x3F801000, 0x1FC01, true},
      {"cvt.rn.tf32.f32", 0x3F801000, 0x1FC01, false},
      {"cvt.rn.satfinite.e2m3x2.f32", 0xFFC00000, 0x1F, true},
      {"cvt.rn.satfinite.e2m3x2.f32", 0xFFC00000, 0x3F, false},
      {"cvt.rn.satfinite.e2m3x2.f32", 0x3F800000, 0x48, false},
      {"cvt.rn.satfinite.relu.e2m1x2.f32", 0x7FC00000, 0x0, true},
      {"cvt.rn.satfinite.relu.e2m1x2.f32", 0x7FC00000, 0xF, false},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(conversionNamed(row.instruction).allows(row.input, row.output), row.allowed)
        << row.instruction << std::hex << ' ' << row.input << ' ' << row.output;
  }
}

TEST(Conversion, SweepGivesEachLaneEveryInput) {
  for (const char* instruction : {"cvt.rn.f16x2.e2m3x2", "cvt.rp.ue8m0x2.bf16x2"}) {
    const Conversion& form = conversionNamed(instruction);
    std::set<uint32_t> upper;
    std::set<uint32_t> lower;
    for (uint32_t index = 0; index < sweepLength(form); ++index) {
      upper.insert(sweepInputs(form, index).upper);
      lower.insert(sweepInputs(form, index).lower);
    }
    EXPECT_EQ(upper.size(), 1U << form.from.bits());
    EXPECT_EQ(*upper.rbegin(), upper.size() - 1);
    EXPECT_EQ(upper, lower);
  }
}

TEST(Conversion, PutsTheFirstSourceInTheUpperLane) {
  // The index 0x27 stands for the pair 1.0, 6.0.
  const Conversion& form = conversionNamed("cvt.rn.f16x2.e2m1x2");
  EXPECT_EQ(reviewOutputs(form, 0x27, {0x3C004600}).firstWrong, "");
  EXPECT_EQ(reviewOutputs(form, 0x27, {0x46003C00}).firstWrong,
            "cvt.rn.f16x2.e2m1x2 of 0x7 (6) in the lower lane gave 0x3c00 (1), not 0x4600 (6)");
}

TEST(Conversion, TellsALostNanFromAnyOtherError) {
  for (const bool satfinite : {false, true}) {
    const Conversion& form =
        conversionNamed(satfinite ? "cvt.rna.satfinite.tf32.f32" : "cvt.rna.tf32.f32");
    // The first NaNs of each sign, as ptxas 13.0 converts them, with one output spoilt or not.
    const auto isErratum = [&](std::optional<uint32_t> spoilt) {
      OutputReview review;
      for (const uint32_t first : {0x7F800001U, 0xFF800001U}) {
        std::vector<uint32_t> outputs;
        for (uint32_t input = first; input < first + 0x8000; ++input) {
          outputs.push_back(input == spoilt ? 0 : (input >> kTf32Shift) - (satfinite ? 1 : 0));
        }
        review.append(reviewOutputs(form, first, outputs));
      }
      return Errata::shipped().recognise(
                 satfinite ? "convert/FromF32.Run/cvtRnaSatfiniteTf32F32"
                           : "convert/FromF32.Run/cvtRnaTf32F32",
                 {.stage = Stage::kCompare,
                  .outcome = Outcome::kWrongOutput,
                  .signature = {{"wrong_outputs", review.wrong},
                                {"wrong_digest", fmt::format("{:#018x}", review.wrongDigest)}}}) !=
             nullptr;
    };
    EXPECT_TRUE(isErratum(std::nullopt));
    EXPECT_FALSE(isErratum(0x7F800005)) << "a lost NaN became something else";
    EXPECT_FALSE(isErratum(0xFF807000)) << "one more NaN was lost";
  }
}

}  // namespace
}  // namespace gb10
