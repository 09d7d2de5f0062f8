// The models of ldmatrix, cvt and mma against the 51 values that PantheonSim recorded on an RTX PRO
// 6000 Blackwell Server Edition (sm_120, driver 595.91.07, CUDA 13.2):
// https://github.com/pantheongpu/pantheonsim/blob/ee69b1f/nvidia/tests/data/lowprec/ptx120.rtx-pro-6000-server.txt

#include <bit>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>

#include "fixtures/reference/conversion.h"
#include "fixtures/reference/matrix_moves.h"
#include "tests/reference/mma/rows.h"
#include "tests/reference/sm120/chains/chains.h"

namespace gb10::mma {
namespace {

using Words = std::vector<uint32_t>;

constexpr unsigned kLanes = 32;

template <class Hash>
Hash fold(std::span<const uint32_t> words, Hash hash, Hash prime) {
  for (const uint32_t word : words) hash = (hash ^ word) * prime;
  return hash;
}

uint32_t fold32(std::span<const uint32_t> words) { return fold(words, 2166136261U, 16777619U); }

/// The hash of each lane's registers.
Words foldLanes(const Words& registers) {
  const size_t each = registers.size() / kLanes;
  Words hashes;
  for (size_t lane = 0; lane < kLanes; ++lane)
    hashes.push_back(fold32(std::span(registers).subspan(lane * each, each)));
  return hashes;
}

Words loaded(std::string_view form) {
  std::vector<MatrixRow> rows(kLanes);
  for (unsigned byte = 0; byte < 16 * kLanes; ++byte) rows[byte / 16][byte % 16] = 37 * byte + 11;
  Words rowOfLane(kLanes);
  std::iota(rowOfLane.begin(), rowOfLane.end(), 0);
  return loadMatrices(MatrixMove::parse(form), rows, rowOfLane);
}

TEST(RtxPro6000, TheModelGivesItsLdmatrix) {
  for (const auto& [form, hash] : {std::pair{"m8n8.x4.b16", 0x22d6c1e5U},
                                   {"m8n8.x4.trans.b16", 0x2c070245},
                                   {"m8n16.x4.b4", 0x81c04f25},
                                   {"m8n16.x4.b6", 0x4cebda25},
                                   {"m8n16.x2.b4", 0x78a81d65},
                                   {"m16n16.x1.trans.b8", 0xb6d4dc05},
                                   {"m16n16.x2.trans.b8", 0x1d6097e5},
                                   {"m16n16.x2.trans.b4", 0xebca175d},
                                   {"m16n16.x1.trans.b6", 0x278b9f91}}) {
    EXPECT_EQ(fold32(foldLanes(loaded(form))), hash) << form;
  }
  EXPECT_EQ(fold32(loaded("m8n16.x1.b6")), 0x1b59de25U);
  EXPECT_EQ(loaded("m8n16.x1.b4").at(5), 0x0c0a0a05U);
  EXPECT_EQ(loaded("m16n16.x1.trans.b6").at(2 * 5 + 1), 0x383b3938U);
}

constexpr uint32_t kPairs = 4096;

float numberAt(uint32_t index) {
  const bool isOdd = index % 2 == 1;
  if (index % 71 == 0) return -0.0F;
  if (index % 73 == 0) return 0;
  if (index % 79 == 0) return isOdd ? 1e30F : -7e5F;
  if (index % 83 == 0) return isOdd ? 1e-40F : -3e-39F;
  if (index % 89 == 0) return isOdd ? INFINITY : -INFINITY;
  if (index % 97 == 0) return NAN;
  return (static_cast<float>(2654435761U * index % 40001) - 20000) / 1999;
}

/// What a packed conversion from f32 makes of each pair.
Words narrowed(const std::string& instruction) {
  const Conversion& form = conversionNamed(instruction);
  const auto convert = [&](uint32_t index) {
    const float number = numberAt(index % kPairs);
    return form.apply(std::bit_cast<uint32_t>(form.to.isSigned ? number : std::abs(number)));
  };
  Words results;
  for (uint32_t pair = 0; pair < kPairs; ++pair)
    results.push_back(convert(pair) << laneBits(form.to) | convert(7 * pair + 3));
  return results;
}

Words widened(const std::string& instruction, Words pairs) {
  const Conversion& form = conversionNamed(instruction);
  const int bits = laneBits(form.from);
  for (uint32_t& pair : pairs)
    pair = form.apply(pair >> bits) << 16 | form.apply(pair % (1U << bits));
  return pairs;
}

Words joined(Words low, const Words& high, int bits) {
  for (size_t index = 0; index < low.size(); ++index) low[index] |= high[index] << bits;
  return low;
}

TEST(RtxPro6000, TheModelGivesItsConversions) {
  const auto to = [](const std::string& type) {
    return narrowed("cvt.rn.satfinite." + type + "x2.f32");
  };
  const Words fp4 = joined(to("e2m1"), to("relu.e2m1"), 8);
  EXPECT_EQ(fold32(joined(fp4, fp4, 16)), 0x26e50d1bU);
  EXPECT_EQ(fold32(joined(to("e3m2"), to("e2m3"), 16)), 0x6c57e3f6U);
  EXPECT_EQ(fold32(joined(to("e4m3"), to("e5m2"), 16)), 0x581f33ceU);
  for (const auto& [type, hash] : {std::pair<std::string, uint32_t>{"e2m1", 0x0d17e7c5},
                                   {"e3m2", 0x12d433c5},
                                   {"e2m3", 0x0e2a4345},
                                   {"e4m3", 0xecd4537f},
                                   {"e5m2", 0xa781697f}}) {
    EXPECT_EQ(fold32(widened("cvt.rn.f16x2." + type + "x2", to(type))), hash) << type;
  }
  EXPECT_EQ(fold32(widened("cvt.rn.f16x2.e2m1x2", to("relu.e2m1"))), 0x86adbbc5U);

  const Words scales = narrowed("cvt.rz.satfinite.ue8m0x2.f32");
  EXPECT_EQ(fold32(scales), 0xc45b6ee8U);
  EXPECT_EQ(fold32(narrowed("cvt.rp.satfinite.ue8m0x2.f32")), 0xe214e912U);
  EXPECT_EQ(fold32(widened("cvt.rn.bf16x2.ue8m0x2", scales)), 0x408e8c3fU);
}

/// A lane's registers are numbered: four of A, two of B, the two scales, the metadata, and two more
/// of a sparse B.
constexpr int kFirstOfB = 4;
constexpr int kScaleA = 6;
constexpr int kScaleB = 7;
constexpr int kMetadata = 8;

uint32_t registerOf(uint32_t number, uint32_t lane) {
  const uint32_t index = number * kLanes + lane;
  if (number == kMetadata) return index % 2 == 0 ? 0x4e4e4e4e : 0x44444444;
  if (number != kScaleA && number != kScaleB) return 2654435761U * index ^ 40503 * (index / 8);
  uint32_t scales = 0;
  for (uint32_t byte = 0; byte < 4; ++byte)
    scales |= (123 + (7 * index + 3 * byte) % 8) << 8 * byte;
  return scales;
}

template <class SlotOf>
void gather(Matrix& matrix, int bits, std::vector<uint32_t> registers, SlotOf slotOf) {
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column) {
      const Slot slot = slotOf(row, column);
      matrix(row, column) =
          (registerOf(registers.at(slot.bit / 32), slot.thread) >> slot.bit % 32) % (1U << bits);
    }
  }
}

/// The digits are the selectors: A's byte and thread, then B's.
uint64_t hashOfProduct(const std::string& name, std::string_view digits) {
  const Instruction form = withPaddingRead(rowNamed(name));
  const Selectors chosen{0, digits[0] - '0', digits[1] - '0', digits[2] - '0', digits[3] - '0'};
  Tile tile(form);
  gather(tile.a, form.a.bits, {0, 1, 2, 3}, std::bind_front(slotOfA, form));
  gather(tile.b, form.b.bits, {kFirstOfB, kFirstOfB + 1, kMetadata + 1, kMetadata + 2},
         std::bind_front(slotOfB, form));
  gather(tile.scaleA, 8, {kScaleA}, std::bind_front(slotOfScaleA, chosen));
  gather(tile.scaleB, 8, {kScaleB}, std::bind_front(slotOfScaleB, chosen));
  gather(tile.metadata, 4, {kMetadata}, std::bind_front(slotOfMetadata, form, chosen));

  const auto placeOf = [&](int index) {
    const Slot slot = slotOfC(form, index / 8, index % 8);
    return 4 * slot.thread + slot.bit / 32;
  };
  for (int index = 0; index < 128; ++index) {
    const int lane = placeOf(index) / 4;
    const double addends[] = {lane / 2.0, 1, -2, 0.25};
    tile.c.elements()[index] = f32.containerOf(addends[placeOf(index) % 4]);
  }
  const Matrix d = multiply(tile, accumulationOf(form, Generation::kSm12x));
  Words registers(128);
  for (int index = 0; index < 128; ++index) registers[placeOf(index)] = d.elements()[index];
  return fold<uint64_t>(foldLanes(registers), 1469598103934665603, 1099511628211);
}

TEST(RtxPro6000, TheModelAndTheLayoutsGiveItsProducts) {
  struct Recorded {
    const char* form;
    const char* selectors;
    uint64_t hash;
  };
  constexpr Recorded kRecorded[] = {
      {"m16n8k32_f8f6f4_f32_e4m3_e4m3", "0000", 0x8d9a7e1d4432ae36},
      {"m16n8k32_f8f6f4_f32_e4m3_e2m1", "0000", 0xa55c62fd15ec9a23},
      {"m16n8k32_f8f6f4_f32_e5m2_e4m3", "0000", 0x85a31f0bd72bcef6},
      {"m16n8k32_f8f6f4_f32_e5m2_e2m1", "0000", 0x969e5f0a0bbd246e},
      {"m16n8k32_f8f6f4_f32_e3m2_e4m3", "0000", 0xa84365cd94b9fa92},
      {"m16n8k32_f8f6f4_f32_e3m2_e2m1", "0000", 0x67a67276ed137c23},
      {"m16n8k32_f8f6f4_f32_e2m3_e4m3", "0000", 0xdf318513845060cc},
      {"m16n8k32_f8f6f4_f32_e2m3_e2m1", "0000", 0xd9ad35e9d846b123},
      {"m16n8k32_f8f6f4_f32_e2m1_e4m3", "0000", 0xdf318513845060cc},
      {"m16n8k32_f8f6f4_f32_e2m1_e2m1", "0000", 0xd9ad35e9d846b123},
      {"m16n8k32_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1", "0000", 0x6b026011d30935f7},
      {"m16n8k32_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1", "1123", 0x544284c0d88e4a5e},
      {"m16n8k32_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1", "3012", 0x75aa43e24aad5a4d},
      {"m16n8k32_mxf8f6f4_f32_e2m1_e3m2_ue8m0_vec1", "0000", 0x87a7f7f57cb78e43},
      {"m16n8k32_mxf8f6f4_f32_e2m1_e3m2_ue8m0_vec1", "1123", 0x60053625882b6ba3},
      {"m16n8k32_mxf8f6f4_f32_e2m1_e3m2_ue8m0_vec1", "3012", 0xbd6af6c5c82409e3},
      {"m16n8k32_mxf8f6f4_f32_e5m2_e2m3_ue8m0_vec1", "0000", 0x1a325bee7aafc96b},
      {"m16n8k32_mxf8f6f4_f32_e5m2_e2m3_ue8m0_vec1", "1123", 0x3e379f01081e39d4},
      {"m16n8k32_mxf8f6f4_f32_e5m2_e2m3_ue8m0_vec1", "3012", 0x62ebc48010902616},
      {"m16n8k64_mxf4_f32_e2m1_e2m1_ue8m0_vec2", "0000", 0xe98082c9271ca023},
      {"m16n8k64_mxf4_f32_e2m1_e2m1_ue8m0_vec2", "2123", 0xb69ecc66ad35dc83},
      {"m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue8m0_vec2", "0000", 0xe98082c9271ca023},
      {"m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue8m0_vec2", "2121", 0x7bf6843477bcb9a3},
      {"m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue4m3_vec4", "0000", 0x2531748050594948},
      {"m16n8k64_mxf4nvf4_f32_e2m1_e2m1_ue4m3_vec4", "0103", 0x00fd8c5a5e0e71c4},
      {"sp_m16n8k64_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1", "0000", 0x2dcf00d6e4fc2d22},
      {"sp_m16n8k64_mxf8f6f4_f32_e4m3_e4m3_ue8m0_vec1", "1132", 0xd250e73516e6d4aa}};
  for (const auto& [form, selectors, hash] : kRecorded)
    EXPECT_EQ(hashOfProduct(form, selectors), hash) << form << ' ' << selectors;
}

}  // namespace
}  // namespace gb10::mma
