// The models of TMA copies and reductions, against the PTX ISA's tables and examples.
#include <numeric>

#include <gmock/gmock.h>

#include "fixtures/reference/bulk_reduction.h"
#include "fixtures/reference/float_format.h"
#include "fixtures/reference/tensor_copy.h"

namespace gb10 {
namespace {

using testing::Each;
using testing::ElementsAre;

// A line of the ISA's tables: where each 16 bytes of the line go.
std::string tableLine(TensorSwizzle swizzle, unsigned line) {
  std::string cells;
  for (unsigned cell = 0; cell < 8; ++cell) {
    cells += std::to_string(swizzledOffset(swizzle, line * 128 + cell * 16) / 16 - line * 8);
  }
  return cells;
}

TEST(Swizzle, FollowsTheTablesOfTheIsa) {
  using enum TensorSwizzle;
  const std::pair<TensorSwizzle, std::vector<std::string>> tables[] = {
      {kNone, {"01234567"}},
      {k32, {"01234567", "10325476"}},
      {k64, {"01234567", "10325476", "23016745", "32107654"}},
      {k128,
       {"01234567", "10325476", "23016745", "32107654", "45670123", "54761032", "67452301",
        "76543210"}},
      {k128Atom32, {"01234567", "23016745", "45670123", "67452301"}},
      {k128Atom32Flip8, {"01234567", "23016745", "45670123", "67452301"}},
      {k128Atom64, {"01234567", "45670123"}}};
  for (const auto& [swizzle, table] : tables) {
    for (unsigned line = 0; line < 16; ++line) {
      EXPECT_EQ(tableLine(swizzle, line), table[line % table.size()]) << static_cast<int>(swizzle);
    }
  }
}

TEST(Swizzle, MovesWholeAtoms) {
  using enum TensorSwizzle;
  for (const auto swizzle : {k32, k64, k128, k128Atom32, k128Atom32Flip8, k128Atom64}) {
    // The second line moves by the least step, and the flip stays within 16 bytes.
    EXPECT_EQ(swizzledOffset(swizzle, 128) / 16 * 16, 128 + atomBytes(swizzle));
  }
  EXPECT_EQ(atomBytes(kNone), 16);
}

TEST(Swizzle, FlipsAlternateLines) {
  for (unsigned line = 0; line < 4; ++line) {
    EXPECT_EQ(swizzledOffset(TensorSwizzle::k128Atom32Flip8, line * 128) % 16, line % 2 * 8);
    EXPECT_EQ(swizzledOffset(TensorSwizzle::k128Atom32FlipEven, line * 128) % 16, 8 - line % 2 * 8);
  }
}

// Bytes in rows of 10 that hold their own offsets, so that 23 is row 2, column 3.
class TensorCopy : public testing::Test {
 protected:
  TensorCopy() { std::iota(global.begin(), global.end(), 0); }

  TensorLayout layout{
      .type = ElementType::kU8, .extent = {8, 10}, .stride = {1, 10}, .box = {2, 2}};
  Bytes global = Bytes(100);
  Bytes shared = Bytes(10, 255);
};

TEST_F(TensorCopy, LoadsItsBoxAndNothingElse) {
  shared.resize(6);
  loadBox(layout, {.corner = {3, 2}, .offset = 1}, global, shared);
  EXPECT_THAT(shared, ElementsAre(255, 23, 24, 33, 34, 255));
}

TEST_F(TensorCopy, FillsWhatIsOutsideEvenIfMemoryIsThere) {
  shared.resize(4);
  loadBox(layout, {.corner = {7, -1}}, global, shared, 200);
  EXPECT_THAT(shared, ElementsAre(200, 200, 7, 200));
}

TEST_F(TensorCopy, RoundsAStridedBoxUp) {
  layout.box = {1, 7};
  layout.step[1] = 3;
  shared.resize(layout.boxBytes());
  loadBox(layout, {.corner = {5, 1}}, global, shared);
  EXPECT_THAT(shared, ElementsAre(15, 45, 75));
}

TEST_F(TensorCopy, DropsWhatAStoreHasOutside) {
  Bytes expected = global;
  expected[97] = 255;
  storeBox(layout, {.corner = {7, 9}}, shared, global);
  EXPECT_EQ(global, expected);
}

TEST_F(TensorCopy, GathersTheRowsOfTheIsasExampleInOrder) {
  layout.box = {2, 1};
  gatherRows(layout, {.corner = {1, 2, 5, 0, 9}, .offset = 1}, global, shared);
  EXPECT_THAT(shared, ElementsAre(255, 21, 22, 51, 52, 1, 2, 91, 92, 255));
}

TEST_F(TensorCopy, GathersRepeatedAndMissingRows) {
  layout.box = {2, 1};
  gatherRows(layout, {.corner = {4, 3, 10, 3, 1}}, global, shared);
  EXPECT_THAT(shared, ElementsAre(34, 35, 0, 0, 34, 35, 14, 15, 255, 255));
}

TEST(Gather, SwizzlesTheFourRowsAsOneTile) {
  const TensorLayout layout{.type = ElementType::kU8,
                            .extent = {128, 1},
                            .stride = {1, 128},
                            .box = {128, 1},
                            .swizzle = TensorSwizzle::k128};
  Bytes row(128);
  std::iota(row.begin(), row.end(), 0);
  Bytes tile(512);
  gatherRows(layout, {}, row, tile);
  EXPECT_THAT((Bytes{tile[0], tile[128], tile[256], tile[384]}), ElementsAre(0, 16, 32, 48));
}

uint64_t reduced(std::string_view name, uint64_t old, uint64_t operand) {
  const Reduction reduction = reductionNamed(name);
  reduceInto(reduction, {reinterpret_cast<uint8_t*>(&old), sizeof old},
             {reinterpret_cast<uint8_t*>(&operand), numberTypeOf(reduction.type).bytes()});
  return old;
}

TEST(BulkReduction, HasTheEdgesOfTheIsa) {
  EXPECT_EQ(reduced("add.u32", 0xFFFFFFFF, 2), 1);
  EXPECT_EQ(reduced("add.u64", 0xFFFFFFFF, 2), 0x100000001);
  EXPECT_EQ(reduced("min.u32", 0x80000000, 1), 1);
  EXPECT_EQ(reduced("min.s32", 0x80000000, 1), 0x80000000);
  EXPECT_EQ(reduced("max.s64", ~0ULL, 1), 1);
  EXPECT_EQ(reduced("inc.u32", 2, 3), 3);
  EXPECT_EQ(reduced("inc.u32", 3, 3), 0);
  EXPECT_EQ(reduced("dec.u32", 3, 3), 2);
  EXPECT_EQ(reduced("dec.u32", 0, 3), 3);
  EXPECT_EQ(reduced("dec.u32", 4, 3), 3);
  EXPECT_EQ(reduced("xor.b64", 6, 3), 5);
  // -2 is less than -1, although its code is greater.
  EXPECT_EQ(reduced("min.f16", 0xBC00, 0xC000), 0xC000);
  // 2048 + 1 is a tie, and goes to the even neighbour.
  EXPECT_EQ(reduced("add.f16", 0x6800, 0x3C00), 0x6800);
}

TEST(BulkReduction, MakesNormalOperandsOfBothSigns) {
  Random random(1);
  std::vector<uint16_t> codes(1000);
  makeOperands(ElementType::kHalf, random, {reinterpret_cast<uint8_t*>(codes.data()), 2000});
  std::vector<double> magnitudes;
  for (const uint16_t code : codes) magnitudes.push_back(std::abs(decode(kF16, code)));
  EXPECT_THAT(magnitudes, Each(testing::AllOf(testing::Ge(0.125), testing::Lt(32))));
  EXPECT_THAT(codes, testing::Contains(testing::Ge(0x8000)));
  EXPECT_THAT(codes, testing::Contains(testing::Lt(0x8000)));
}

}  // namespace
}  // namespace gb10
