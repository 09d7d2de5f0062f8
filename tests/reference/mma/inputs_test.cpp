// The inputs are what they claim to be, and reach what they are meant to reach.
#include "fixtures/reference/mma/inputs.h"

#include <bit>
#include <cmath>
#include <set>

#include <gtest/gtest.h>

#include "fixtures/reference/mma/batch.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "tests/reference/mma/rows.h"

namespace gb10::mma {
namespace {

/// The sum in the accumulator's own type, term by term, or NaN if any step is inexact.
double sumWithoutRounding(const Tile& tile, int row, int column) {
  const Instruction& form = tile.instruction;
  long double sum = form.accumulator.valueOf(tile.c(row, column));
  for (int i = 0; i < form.products(); ++i) {
    long double term = form.a.valueOf(tile.a(row, i));
    if (term == 0) continue;
    term *= form.b.valueOf(tile.b(column, tile.positionOf(row, i)));
    if (form.scales > 0) {
      term *= form.scale.valueOf(tile.scaleA(row, tile.blockOf(i))) *
              form.scale.valueOf(tile.scaleB(column, tile.blockOf(i)));
    }
    sum += term;
    const uint64_t rounded = form.accumulator.containerOf(static_cast<double>(sum));
    if (form.accumulator.valueOf(rounded) != sum) return NAN;
  }
  return static_cast<double>(sum);
}

TEST(Inputs, ExactOnesNeedNoRoundingUnderAnyModel) {
  Random random(1);
  for (const Instruction& form : allInstructions()) {
    if (form.accumulator.isInteger()) continue;
    for (const char* name : {"smallIntegers", "singleProduct"}) {
      for (int round = 0; round < 16; ++round) {
        Tile tile(form);
        inputsNamed(name).draw(tile, random);
        const int row = round % form.m;
        for (const Generation generation : {Generation::kHopper, Generation::kSm12x}) {
          const Matrix d = multiply(tile, accumulationOf(form, generation));
          for (int column = 0; column < 8; ++column) {
            ASSERT_EQ(form.accumulator.valueOf(d(row, column)),
                      sumWithoutRounding(tile, row, column))
                << form.name() << " " << name << ": " << tile.describe(row, column);
          }
        }
      }
    }
  }
}

TEST(Inputs, SingleProductsDecodeEveryFiniteCode) {
  const auto codesIn = [](const Batch& batch, Matrix Tile::*matrix) {
    std::set<uint64_t> codes;
    for (const Tile& tile : batch.tiles()) {
      codes.insert((tile.*matrix).elements().begin(), (tile.*matrix).elements().end());
    }
    return codes.size();
  };
  // Neither operand has a negative zero, and B has no zero at all.
  const Batch fp8(rowNamed("m16n8k32_f32_e4m3_e5m2"), inputsNamed("singleProduct"), 1);
  EXPECT_EQ(codesIn(fp8, &Tile::a), 2 * 126 + 1);
  EXPECT_EQ(codesIn(fp8, &Tile::b), 2 * 123);
  const Batch nvfp4(rowNamed(kNvfp4), inputsNamed("singleProduct"), 1);
  EXPECT_EQ(codesIn(nvfp4, &Tile::a), 15);
  EXPECT_EQ(codesIn(nvfp4, &Tile::scaleA), 126);
  EXPECT_EQ(codesIn(nvfp4, &Tile::scaleB), 126);
}

/// How many outputs of a case would differ if one parameter of the model were off by `change`.
int outputsChanged(const char* row, const char* inputs, int Accumulation::*parameter, int change) {
  const Accumulation right = accumulationOf(rowNamed(row), Generation::kSm12x);
  Accumulation wrong = right;
  wrong.*parameter += change;
  const Batch batch(rowNamed(row), inputsNamed(inputs), 1);
  return static_cast<int>(batch.check(outputOf(batch, wrong), right).differing);
}

// So a GPU that matches the model on these cases has these very parameters.
TEST(Inputs, PinTheParametersOfTheModel) {
  for (const int change : {-1, 1}) {
    for (const char* row : {"m16n8k16_f32_bf16_bf16", "m16n8k8_f32_tf32_tf32",
                            "m16n8k16_f16_f16_f16", "m64n16k16_f32_bf16_bf16",
                            "m64n8k16_f16_f16_f16", "m16n8k64_mxf4_f32_e2m1_e2m1_ue8m0_vec2"}) {
      EXPECT_GT(outputsChanged(row, "underflow", &Accumulation::exponentFloor, change), 10) << row;
    }
    for (const char* row : {"m16n8k16_f16_f16_f16", "m64n8k32_f32_e5m2_e4m3", kNvfp4,
                            "sp_m16n8k64_mxf8f6f4_f32_e4m3_e3m2_ue8m0_vec1"}) {
      EXPECT_GT(outputsChanged(row, "cancelling", &Accumulation::alignmentBits, change), 10) << row;
    }
  }
}

TEST(Inputs, ReachEveryKindOfResult) {
  const Instruction& form = rowNamed("m16n8k16_f32_bf16_bf16");
  const auto count = [&](const char* inputs, auto isOfKind) {
    const Batch batch(form, inputsNamed(inputs), 1);
    return std::ranges::count_if(outputOf(batch, {}), isOfKind);
  };
  EXPECT_GT(count("overflow", [](uint32_t d) { return kF32.isInfinity(d); }), 1000);
  EXPECT_GT(count("overflow", [](uint32_t d) { return !kF32.isInfinity(d); }), 1000);
  EXPECT_GT(count("special", [](uint32_t d) { return kF32.isInfinity(d); }), 1000);
  EXPECT_GT(count("special", [](uint32_t d) { return kF32.isNan(d); }), 1000);
  EXPECT_GT(count("special", [](uint32_t d) { return d == 0; }), 1000);
  EXPECT_GT(count("underflow", [](uint32_t d) { return d == 0; }), 1000);
  EXPECT_GT(count("underflow", [](uint32_t d) { return d > 0 && d < 0x800000; }), 1000);
  EXPECT_GT(count("random", [](uint32_t d) { return std::isnormal(std::bit_cast<float>(d)); }),
            30000);

  const Batch saturating(rowNamed("m16n8k32_s32_s8_s8_satfinite"), inputsNamed("pastInt32"), 1);
  EXPECT_GT(std::ranges::count(outputOf(saturating, {}), 0x7FFFFFFFU), 1000);
  EXPECT_GT(std::ranges::count(outputOf(saturating, {}), 0x80000000U), 1000);
}

}  // namespace
}  // namespace gb10::mma
