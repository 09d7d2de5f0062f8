// The checks of launch control and tcgen05, which no Hopper can run, on right and wrong outputs.
#include <gmock/gmock.h>

#include "fixtures/reference/float_format.h"
#include "fixtures/reference/tensor_memory.h"
#include "fixtures/reference/work_stealing.h"

namespace gb10 {
namespace {

using testing::HasSubstr;
using Words = std::vector<uint32_t>;

constexpr uint32_t kUnwritten = 0x7FA57FA5;

TEST(WorkStealing, CountsTheBlocksOfALegalRun) {
  const auto stolen = [](Dim3 grid, Dim3 cluster, const Words& workers) {
    const Stealing stealing = examineStealing(grid, cluster, workers);
    EXPECT_EQ(stealing.violation, "");
    return stealing.stolenBlocks;
  };
  EXPECT_EQ(stolen(4, 1, {0, 1, 2, 3}), 0);
  EXPECT_EQ(stolen(4, 1, {0, 1, 1, 0}), 2);
  EXPECT_EQ(stolen(6, 2, {2, 3, 2, 3, 2, 3}), 4);
  EXPECT_EQ(stolen({4, 2}, {2, 2}, {0, 1, 0, 1, 4, 5, 4, 5}), 4);
  EXPECT_EQ(stolen({2, 1, 2}, {1, 1, 2}, {1, 1, 3, 3}), 2);
}

TEST(WorkStealing, FindsEachKindOfWrongRun) {
  const auto violation = [](Dim3 grid, Dim3 cluster, const Words& workers) {
    return examineStealing(grid, cluster, workers).violation;
  };
  EXPECT_THAT(violation(3, 1, {0, 1, kUnwritten}), HasSubstr("block 2 has no worker"));
  EXPECT_THAT(violation(3, 1, {0, 0, 1}), HasSubstr("block 1 was cancelled"));
  // The response reached one block only; ranks crossed; two clusters shared a third.
  EXPECT_THAT(violation(4, 2, {0, 1, 0, 3}), HasSubstr("not taken whole"));
  EXPECT_THAT(violation(4, 2, {0, 1, 1, 0}), HasSubstr("not taken whole"));
  EXPECT_THAT(violation(6, 2, {0, 1, 2, 3, 0, 3}), HasSubstr("not taken whole"));
  EXPECT_THAT(violation({4, 2}, {2, 2}, {0, 1, 0, 1, 4, 5, 0, 1}), HasSubstr("not taken whole"));
}

TEST(Allocations, MayComeInAnyOrder) {
  EXPECT_EQ(whyAllocationsAreWrong(Words{0}, 512), "");
  EXPECT_EQ(whyAllocationsAreWrong(Words{480, 0, 64, 32}, 32), "");
}

TEST(Allocations, MustBeWrittenDisjointAndInside) {
  EXPECT_THAT(whyAllocationsAreWrong(Words{0, kUnwritten}, 32), HasSubstr("not in lane 0"));
  EXPECT_THAT(whyAllocationsAreWrong(Words{1 << 16}, 32), HasSubstr("not in lane 0"));
  EXPECT_THAT(whyAllocationsAreWrong(Words{0, 0}, 32), HasSubstr("allocated twice"));
  EXPECT_THAT(whyAllocationsAreWrong(Words{32, 0}, 64), HasSubstr("allocated twice"));
  EXPECT_THAT(whyAllocationsAreWrong(Words{0, 288}, 256), HasSubstr("do not fit"));
}

struct Misreading {
  unsigned leadingBytes = 128;
  unsigned strideBytes = 256;
  unsigned skippedSteps = 0;
  bool swapsInputType = false;
};

// tcgen05.mma as the ISA has it, from shared memory and the instruction descriptor alone.
std::vector<float> multiply(const TileProduct& product, std::vector<float> d, Misreading how = {}) {
  const uint32_t instruction = product.instructionDescriptor();
  const unsigned m = (instruction >> 24 & 31) << 4;
  const unsigned n = (instruction >> 17 & 63) << 3;
  const std::vector<uint16_t> shared = product.tiles();
  const auto element = [&](unsigned start, unsigned typeBit, unsigned row, unsigned k) {
    const bool isBf16 = (instruction >> typeBit & 7) == (how.swapsInputType ? 0 : 1);
    const unsigned byte =
        start + row % 8 * 16 + row / 8 * how.strideBytes + k % 8 * 2 + k / 8 * how.leadingBytes;
    return static_cast<float>(decode(isBf16 ? kBf16 : kF16, shared.at(byte / 2)));
  };
  const unsigned steps = product.k / 16;
  for (unsigned step = how.skippedSteps; step < steps; ++step) {
    for (unsigned index = 0; index < m * n; ++index) {
      for (unsigned k = 0; k < 16; ++k) {
        d.at(index) += element(step * m * 32, 7, index / n, k) *
                       element((steps * m + step * n) * 32, 10, index % n, k);
      }
    }
  }
  return d;
}

TEST(TileProduct, EncodesTheFieldsOfTheInstructionDescriptor) {
  Random random(1);
  EXPECT_EQ(TileProduct(ElementType::kHalf, 64, 16, random).instructionDescriptor(), 0x08100010);
  EXPECT_EQ(TileProduct(ElementType::kBfloat, 256, 16, random).instructionDescriptor(), 0x08400490);
}

TEST(TileProduct, ExpectsWhatTheIsaComputesFromItsTiles) {
  Random random(2);
  for (const ElementType type : {ElementType::kHalf, ElementType::kBfloat}) {
    const TileProduct product(type, 16, 64, random);
    EXPECT_EQ(multiply(product, product.c), product.result(true));
    EXPECT_EQ(multiply(product, std::vector<float>(product.c.size())), product.result(false));
  }
}

TEST(TileProduct, TellsAWrongMultiplicationFromTheRightOne) {
  Random random(3);
  const TileProduct product(ElementType::kHalf, 16, 32, random);
  const std::vector<float> right = product.result(true);
  EXPECT_NE(product.c, right);
  EXPECT_NE(product.result(false), right);
  EXPECT_NE(multiply(product, product.c, {.leadingBytes = 256, .strideBytes = 128}), right);
  EXPECT_NE(multiply(product, product.c, {.skippedSteps = 1}), right);
  EXPECT_NE(multiply(product, product.c, {.swapsInputType = true}), right);
}

}  // namespace
}  // namespace gb10
