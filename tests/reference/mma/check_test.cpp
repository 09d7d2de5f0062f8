// The check of a launch's output, on right outputs and wrong ones.
#include <array>
#include <set>

#include <gmock/gmock.h>

#include "fixtures/reference/mma/bound.h"
#include "fixtures/verdict/expectations.h"
#include "tests/common/sandbox.h"
#include "tests/reference/mma/rows.h"

namespace gb10::mma {
namespace {

using testing::HasSubstr;

TEST(Table, NamesAreUnique) {
  std::set<std::string> names;
  for (const Instruction& form : allInstructions()) {
    EXPECT_TRUE(names.insert(form.name()).second) << form.name();
  }
}

TEST(Table, ACaseUsesEverySelector) {
  const auto combinations = [](const char* row) {
    std::set<std::array<int, 5>> seen;
    const Instruction& form = rowNamed(row);
    for (int tile = 0; tile < tilesInCase(form); ++tile) {
      const auto [sparsity, byteA, threadA, byteB, threadB] = selectorsAt(form, tile);
      seen.insert({sparsity, byteA, threadA, byteB, threadB});
    }
    return seen.size();
  };
  EXPECT_EQ(combinations("m16n8k32_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1"), 128);
  EXPECT_EQ(combinations("sp_m16n8k128_mxf4_f32_e2m1_e2m1_ue8m0_vec2"), 32);
  EXPECT_EQ(combinations(kNvfp4), 8);
  EXPECT_EQ(combinations("sp_m16n8k16_f32_f16_f16"), 4);
  EXPECT_EQ(combinations("sp_m16n8k32_s32_s8_u8"), 2);
  EXPECT_EQ(combinations("sp_m16n8k64_f32_e4m3_e4m3"), 1);
}

TEST(Packing, MetadataDescendsOnlyWhereTheIsaAllowsIt) {
  Random random(1);
  std::set<std::string> descending;
  for (const Instruction& form : allInstructions()) {
    for (int draw = 0; form.isSparse() && draw < 64; ++draw) {
      const uint64_t nibble = randomMetadata(form, random);
      if (nibble % 4 >= nibble / 4) descending.insert(form.name());
    }
  }
  EXPECT_THAT(descending, testing::ElementsAre("sp_m16n8k32_f32_f16_f16_unordered",
                                               "sp_m16n8k64_s32_s8_s8_unordered"));
}

// Hopper runs none of this, so the words are worked out by hand from the ISA's text.
TEST(Packing, PutsScalesAndNarrowFloatsWhereTheKernelReadsThem) {
  const Instruction& form = rowNamed("m16n8k32_mxf8f6f4_f32_e2m1_e3m2_ue8m0_vec1");
  Tile tile(form);
  tile.a(9, 21) = e2m1.containerOf(-1.5);
  tile.b(3, 6) = e3m2.containerOf(-28);
  tile.scaleA(9, 0) = 0xAB;
  tile.scaleB(3, 0) = 0xCD;
  std::vector<uint32_t> words(PackedSizes(form).input);
  Random random(1);
  // Byte 2 and thread 1 for A, byte 1 and thread 3 for B.
  pack(tile, 2 + 4 * (1 + 2 * (1 + 4 * 3)), random, words);

  // A thread has four words of A, two of B, four of C, metadata, two of scales, and the selectors.
  ASSERT_EQ(words.size(), 32 * 14);
  const auto word = [&](int lane, int index) { return words[lane * 14 + index]; };
  EXPECT_EQ(word(5, 3), 0b00'1011'00 << 8);
  EXPECT_EQ(word(13, 4), 0x3F << 16);
  EXPECT_EQ(word(7, 11) >> 16 & 0xFF, 0xAB);
  EXPECT_EQ(word(15, 12) >> 8 & 0xFF, 0xCD);
  EXPECT_EQ(word(0, 13), 0x31120);
}

TEST(Check, FindsOneWrongBitOnExactInputs) {
  const Accumulation model = accumulationOf(rowNamed(kNvfp4), Generation::kSm12x);
  const Batch batch(rowNamed(kNvfp4), inputsNamed("smallIntegers"), 1);
  std::vector<uint32_t> output = outputOf(batch, model);
  EXPECT_EQ(batch.check(output, model).differing, 0);

  // Tile 3, lane 5, register 2.
  output[3 * 128 + 5 * 4 + 2] ^= 1;
  const Findings findings = batch.check(output, model);
  EXPECT_EQ(findings.outputs, 32768);
  EXPECT_EQ(findings.differing, 1);
  EXPECT_THAT(findings.firstWrong, HasSubstr("tile 3, row 9, column 2 is 0x"));
  EXPECT_THAT(findings.firstWrong, HasSubstr(batch.tiles()[3].describe(9, 2)));
  EXPECT_THAT(findings.firstWrong, HasSubstr("scale selectors {0, 1} and {0, 1}"));
}

TEST(Check, TellsAnotherLegalSumFromAWrongOne) {
  const Instruction& form = rowNamed("m16n8k32_f32_e4m3_e5m2");
  const Accumulation model = accumulationOf(form, Generation::kSm12x);
  const Batch batch(form, inputsNamed("random"), 1);

  const Findings emulated =
      batch.check(outputOf(batch, accumulationOf(form, Generation::kHopper)), model);
  EXPECT_GT(emulated.differing, 0);
  EXPECT_THAT(emulated.firstDiffering, HasSubstr("; a = "));
  EXPECT_EQ(emulated.firstWrong, "");

  EXPECT_NE(batch.check(outputOf(batch, {.alignmentBits = 13}), model).firstWrong, "");
}

/// The sum from the last product to the first, rounded after each step.
uint64_t sumInSteps(const Tile& tile, int row, int column, Rounding rounding) {
  const Instruction& form = tile.instruction;
  const FloatFormat& format = *form.accumulator.format;
  uint64_t sum = tile.c(row, column);
  for (int i = form.products() - 1; i >= 0; --i) {
    double term =
        form.a.valueOf(tile.a(row, i)) * form.b.valueOf(tile.b(column, tile.positionOf(row, i)));
    if (form.scales > 0) {
      term *= form.scale.valueOf(tile.scaleA(row, tile.blockOf(i))) *
              form.scale.valueOf(tile.scaleB(column, tile.blockOf(i)));
    }
    sum = encode(format, decode(format, sum) + term, rounding);
  }
  return sum;
}

TEST(Bound, HoldsForTheModelAndForOtherOrdersAndRoundings) {
  Random random(1);
  for (const Instruction& form : allInstructions()) {
    for (const Inputs& inputs : allInputs()) {
      if (inputs.isExact || !inputs.appliesTo(form)) continue;
      for (const Rounding rounding : {Rounding::NearestEven, Rounding::TowardZero, Rounding::Up}) {
        Tile tile(form);
        inputs.draw(tile, random);
        const Matrix d = multiply(tile, accumulationOf(form, Generation::kSm12x));
        for (int i = 0; i < 8; ++i) {
          for (const uint64_t output : {d(i, i), sumInSteps(tile, i, i, rounding)}) {
            ASSERT_TRUE(isWithinBound(tile, i, i, output))
                << form.name() << ": " << std::hex << output << " for " << tile.describe(i, i);
          }
        }
      }
    }
  }
}

TEST(Bound, RefusesWhatNoRoundingGives) {
  Tile tile(rowNamed("m16n8k16_f32_f16_f16"));
  tile.a(0, 0) = f16.containerOf(3);
  tile.b(0, 0) = f16.containerOf(2);
  tile.c(0, 0) = f32.containerOf(2);
  const uint64_t eight = f32.containerOf(8);
  EXPECT_TRUE(isWithinBound(tile, 0, 0, eight + 4));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, eight + 5));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, kF32.nanCode()));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, kF32.infinityCode()));

  tile.a(0, 0) = kF16.infinityCode();
  EXPECT_TRUE(isWithinBound(tile, 0, 0, kF32.infinityCode()));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, kF32.infinityCode() | kF32.signMask()));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, kF32.nanCode()));

  tile.b(0, 0) = 0;
  EXPECT_TRUE(isWithinBound(tile, 0, 0, 0xFFC00000));
  EXPECT_FALSE(isWithinBound(tile, 0, 0, f32.containerOf(2)));
}

TEST(Bound, HoldsWhereTheSumOverflows) {
  Tile tile(rowNamed("m16n8k16_f32_bf16_bf16"));
  const auto takes = [&](uint64_t output) { return isWithinBound(tile, 0, 0, output); };
  tile.a(0, 0) = tile.b(0, 0) = kBf16.maxFiniteCode();
  EXPECT_TRUE(takes(kF32.infinityCode()));
  EXPECT_TRUE(takes(kF32.maxFiniteCode()));
  for (const uint64_t wrong : {uint64_t{0}, f32.containerOf(1e38), kF32.nanCode(),
                               kF32.infinityCode() | kF32.signMask()}) {
    EXPECT_FALSE(takes(wrong)) << wrong;
  }
  // Stopped at the largest number, the sum may then lose a term.
  tile.c(0, 0) = f32.containerOf(-3e38);
  EXPECT_TRUE(takes(f32.containerOf(1e38)));
  EXPECT_FALSE(takes(0));
  tile.a(0, 1) = kBf16.maxFiniteCode() | kBf16.signMask();
  tile.b(0, 1) = kBf16.maxFiniteCode();
  EXPECT_TRUE(takes(0));
  EXPECT_TRUE(takes(kF32.nanCode()));
}

TEST(Bound, LetsTheZerosOfASparseMatrixMeetAnInfinity) {
  Tile tile(rowNamed("sp_m16n8k16_f32_f16_f16"));
  std::ranges::fill(tile.metadata.elements(), 0b0100);
  EXPECT_FALSE(isWithinBound(tile, 0, 0, kF32.nanCode()));
  tile.b(0, 3) = kF16.infinityCode();
  EXPECT_TRUE(isWithinBound(tile, 0, 0, kF32.nanCode()));
  EXPECT_EQ(multiply(tile, {})(0, 0), 0);
}

// Recorded on an H100. The sum is just beyond half of the smallest f16, but the term that takes
// it there, 2^-47, is below the floor's last bit. What is left rounds to +0 although negative.
TEST(Model, WgmmaHasTheFloorOfF16) {
  const Instruction& form = rowNamed("m64n8k16_f16_f16_f16");
  Tile tile(form);
  tile.a(0, 2) = 0x8400;
  tile.b(0, 2) = 0x1000;
  tile.a(0, 12) = 0x0002;
  tile.b(0, 12) = 0x8001;
  EXPECT_EQ(multiply(tile, accumulationOf(form, Generation::kHopper))(0, 0), 0x0000);
  EXPECT_EQ(multiply(tile, {.exponentFloor = -22})(0, 0), 0x8001);
}

TEST(Model, BindsOnlyWhereItWasMeasured) {
  const ExpectationFile file(sourceFolder() / "golden/expectations/mma.json");
  const auto isFirm = [&](const Platform& platform) {
    return file.find("model", platform).isFirm();
  };
  EXPECT_TRUE(isFirm({90, "NVIDIA H200", "580.95.05", "13.0.88"}));
  EXPECT_FALSE(isFirm({90, "NVIDIA H200", "580.95.05", "13.1.80"}));
  EXPECT_FALSE(isFirm({90, "NVIDIA GH200 480GB", "580.95.05", "13.0.88"}));
  for (const int sm : {100, 120, 121})
    EXPECT_FALSE(isFirm({sm, "NVIDIA H200", "580.95.05", "13.0.88"})) << sm;
}

}  // namespace
}  // namespace gb10::mma
