// The checkers of the warp and memory suites, on right and wrong outputs. The expected values are
// worked out from the PTX ISA, not by the models.
#include <numeric>

#include <gtest/gtest.h>

#include "fixtures/reference/atomic_ops.h"
#include "fixtures/reference/lane_ops.h"
#include "fixtures/reference/litmus.h"
#include "fixtures/reference/matrix_moves.h"

namespace gb10 {
namespace {

using Words = std::vector<uint32_t>;

Words adjacentRows() {
  Words rows(32);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// In the first matrix a byte's digits are its row and its column; the second has them inverted.
std::vector<MatrixRow> labelledRows() {
  std::vector<MatrixRow> rows(32);
  for (unsigned byte = 0; byte < 512; ++byte)
    rows[byte / 16][byte % 16] = byte < 256 ? byte : ~byte;
  return rows;
}

Words registersOf(unsigned lane, const char* form, const std::vector<MatrixRow>& rows,
                  const Words& rowOfLane = adjacentRows()) {
  const MatrixMove move = MatrixMove::parse(form);
  const Words all = loadMatrices(move, rows, rowOfLane);
  const std::span own = std::span(all).subspan(size_t{lane} * move.registers(), move.registers());
  return {own.begin(), own.end()};
}

TEST(MatrixMoves, LoadsHalfWordsAlongRowsOrColumns) {
  EXPECT_EQ(registersOf(6, "m8n8.x2.b16", labelledRows()), (Words{0x1B1A1918, 0x9B9A9998}));
  EXPECT_EQ(registersOf(6, "m8n8.x1.trans.b16", labelledRows()), Words{0x53524342});
}

TEST(MatrixMoves, LoadsFourRowsOfTwoByteColumns) {
  EXPECT_EQ(registersOf(0, "m16n16.x1.trans.b8", labelledRows()), (Words{0x30201000, 0x38281808}));
  EXPECT_EQ(registersOf(6, "m16n16.x2.trans.b8", labelledRows()),
            (Words{0xB1A19181, 0xB9A99989, 0x4E5E6E7E, 0x46566676}));
}

TEST(MatrixMoves, FollowsEachLanesAddress) {
  Words rowOfLane = adjacentRows();
  std::swap(rowOfLane[1], rowOfLane[15]);
  EXPECT_EQ(registersOf(0, "m16n16.x1.trans.b8", labelledRows(), rowOfLane)[0], 0x3020F000);
}

TEST(MatrixMoves, StoresBytesInPairsOfRowsAndLeavesOtherRows) {
  Words registers(64);
  registers[2 * 6 + 1] = 0x44332211;
  std::vector<MatrixRow> rows(32, MatrixRow{0xEE});
  storeMatrices(MatrixMove::parse("m16n8.x2.trans.b8"), registers, adjacentRows(), rows);
  EXPECT_EQ(rows[12], (MatrixRow{0, 0x11, 0, 0, 0, 0, 0, 0, 0, 0x33}));
  EXPECT_EQ(rows[13], (MatrixRow{0, 0x22, 0, 0, 0, 0, 0, 0, 0, 0x44}));
  EXPECT_EQ(rows[15], MatrixRow{});
  EXPECT_EQ(rows[16], MatrixRow{0xEE});
}

TEST(MatrixMoves, UnpacksWhateverPadsTheRow) {
  MatrixRow row;
  row.fill(0xFF);
  std::vector<MatrixRow> rows(32, row);
  rows[1][6] = 0x21;
  rows[1][7] = 0x43;
  EXPECT_EQ(registersOf(7, "m8n16.x1.b4", rows), Words{0x04030201});
  EXPECT_EQ(registersOf(16, "m16n16.x1.trans.b4", rows), (Words{0x0F0F0F0F, 0x0F0F010F}));
  // 1, 2, 3 and 60 in six bits each.
  rows[1][9] = 0b10'000001;
  rows[1][10] = 0b0011'0000;
  rows[1][11] = 0b111100'00;
  EXPECT_EQ(registersOf(7, "m8n16.x1.b6", rows), Words{0x3C030201});
}

TEST(MatrixMoves, TellsAnotherPlaceInTheByteFromWrongElements) {
  const Words expected = {0x0F030201, 0x08070605};
  EXPECT_TRUE(holdsUnpackedElements(4, Words{0x3C0C0804, 0x201C1814}, expected));
  EXPECT_TRUE(holdsUnpackedElements(4, Words{0xFF030201, 0xF8070605}, expected));
  EXPECT_FALSE(holdsUnpackedElements(4, Words{0x3C0C0804, 0x08070605}, expected));
  EXPECT_FALSE(holdsUnpackedElements(4, Words{0x0F030102, 0x08070605}, expected));
  EXPECT_FALSE(holdsUnpackedElements(4, Words{0, 0}, expected));
}

uint32_t reduce(const char* form, const Words& values, uint32_t members = ~0U) {
  std::vector<LaneOperands> warp;
  for (const uint32_t value : values) warp.push_back({.a = value, .members = members});
  return reduxResult(form, warp, 0).value;
}

TEST(LaneOps, ReducesFloatsAsTheIsaSays) {
  constexpr uint32_t kOne = 0x3F800000;
  constexpr uint32_t kMinusOne = 0xBF800000;
  constexpr uint32_t kMinusTwo = 0xC0000000;
  constexpr uint32_t kNan = 0xFFC00001;
  EXPECT_EQ(reduce("min.f32", {kOne, kMinusTwo, kMinusOne}), kMinusTwo);
  EXPECT_EQ(reduce("max.f32", {kNan, kMinusTwo, kMinusOne, kNan}), kMinusOne);
  EXPECT_EQ(reduce("max.f32", {kMinusTwo, kOne, kMinusOne}, 0b101), kMinusOne);
  EXPECT_EQ(reduce("min.f32", {0, 0x80000000}), 0x80000000);
  EXPECT_EQ(reduce("max.f32", {0x80000000, 0}), 0);
  EXPECT_EQ(reduce("min.f32", {kNan}), 0x7FFFFFFF);
  EXPECT_EQ(reduce("min.f32", {kNan, kNan}), 0x7FFFFFFF);
}

TEST(LaneOps, AcceptsAnyOneMemberAsLeader) {
  const std::vector<LaneOperands> threads(4, {.members = 0b11});
  const auto why = [&](std::vector<LaneResult> results) {
    return whyElectionIsWrong(threads, results, 2);
  };
  EXPECT_EQ(why({{0, 1}, {0, 0}, {0, 1}, {0, 0}}), "");
  EXPECT_EQ(why({{1, 0}, {1, 1}, {1, 0}, {1, 1}}), "");
  EXPECT_NE(why({{0, 1}, {0, 0}, {1, 0}, {1, 1}}), "");
  EXPECT_NE(why({{0, 1}, {0, 1}, {0, 1}, {0, 0}}), "");
  EXPECT_NE(why({{0, 0}, {0, 0}, {0, 0}, {0, 0}}), "");
  EXPECT_NE(why({{2, 0}, {2, 0}, {2, 0}, {2, 0}}), "");
}

bool isSerial(const char* form, AtomicBits initial, const std::vector<AtomicStep>& steps,
              AtomicBits last) {
  return whyNotSerial(AtomicForm::parse(form), initial, steps, last).empty();
}

TEST(AtomicOps, AcceptsEveryOrderAndNoLostUpdate) {
  EXPECT_TRUE(isSerial("add.u32", 10, {{1, 0, 10}, {2, 0, 11}}, 13));
  EXPECT_TRUE(isSerial("add.u32", 10, {{1, 0, 12}, {2, 0, 10}}, 13));
  EXPECT_FALSE(isSerial("add.u32", 10, {{1, 0, 10}, {2, 0, 10}}, 12));
  EXPECT_FALSE(isSerial("add.u32", 10, {{1, 0, 10}, {2, 0, 10}}, 13));
  EXPECT_FALSE(isSerial("cas.b64", 1, {{2, 1, 1}, {2, 1, 1}}, 2));
}

TEST(AtomicOps, RefusesValuesThatOnlyExplainEachOther) {
  EXPECT_FALSE(isSerial("exch.b32", 1, {{2, 0, 1}, {7, 0, 8}, {8, 0, 7}}, 2));
  EXPECT_FALSE(isSerial("max.u32", 5, {{3, 0, 9}}, 5));
}

TEST(AtomicOps, RoundsEachStepOfTheOrderThatWasSeen) {
  // In bf16, 256 + 1 + 2 is 258 and 256 + 2 + 1 is 260.
  EXPECT_TRUE(isSerial("add.bf16", 0x4380, {{0x3F80, 0, 0x4380}, {0x4000, 0, 0x4380}}, 0x4381));
  EXPECT_TRUE(isSerial("add.bf16", 0x4380, {{0x3F80, 0, 0x4381}, {0x4000, 0, 0x4380}}, 0x4382));
  EXPECT_FALSE(isSerial("add.bf16", 0x4380, {{0x3F80, 0, 0x4381}, {0x4000, 0, 0x4380}}, 0x4381));
}

TEST(AtomicOps, FindsALostReduction) {
  const std::vector<AtomicStep> steps(3, {.operand = 2});
  EXPECT_EQ(whyNotReduced(AtomicForm::parse("inc.u32"), 1, steps, 1), "");
  EXPECT_NE(whyNotReduced(AtomicForm::parse("inc.u32"), 1, steps, 0), "");
}

TEST(Litmus, WantsEachTicketOnce) {
  EXPECT_EQ(whyTicketsAreWrong(Words{0, 0xFFFFFFFF, 1}, 0xFFFFFFFF), "");
  EXPECT_NE(whyTicketsAreWrong(Words{5, 6, 6}, 5), "");
  EXPECT_NE(whyTicketsAreWrong(Words{5, 6, 8}, 5), "");
}

}  // namespace
}  // namespace gb10
