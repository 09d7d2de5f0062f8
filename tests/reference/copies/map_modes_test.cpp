// The models of im2col mode and of the sub-byte types, against cases worked out from the ISA's
// text.
#include <numeric>

#include <gmock/gmock.h>

#include "fixtures/reference/im2col.h"
#include "fixtures/reference/packed_copy.h"
#include "support/poison.h"

namespace gb10 {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Images of 3 by 2 pixels of one byte each. Gives the offsets of a column's, or -1 for padding.
std::vector<int> columnOf(Im2colLayout layout, const BlockCopy& start, FilterOffsets offsets = {}) {
  layout.tensor.type = ElementType::kU8;
  layout.tensor.rank = 4;
  layout.tensor.extent = {1, 3, 2, 2};
  layout.tensor.stride = {1, 1, 10, 100};
  layout.tensor.box = {1, 7};
  std::vector<int> places;
  for (const BoxElement& element : elementsOfColumn(layout, start, offsets)) {
    EXPECT_EQ(element.sharedOffset, places.size());
    places.push_back(element.globalOffset ? static_cast<int>(*element.globalOffset) : -1);
  }
  return places;
}

TEST(Im2col, RunsAlongRowsThenImagesAndThenOutOfTheTensor) {
  EXPECT_THAT(columnOf({}, {.corner = {0, 1, 0, 0}}), ElementsAre(1, 2, 10, 11, 12, 100, 101));
  EXPECT_THAT(columnOf({}, {.corner = {0, 0, 1, 1}}), ElementsAre(110, 111, 112, -1, -1, -1, -1));
}

TEST(Im2col, GivesTheTapsOfAPaddedFilter) {
  const Im2colLayout padded{.lowerCorner = {-1, -1}, .upperCorner = {-1, -1}};
  const BlockCopy start{.corner = {0, -1, -1, 0}};
  EXPECT_THAT(columnOf(padded, start), ElementsAre(-1, -1, -1, -1, 0, 1, -1));
  EXPECT_THAT(columnOf(padded, start, {{2, 1}}), ElementsAre(1, 2, -1, 11, 12, -1, 101));
  EXPECT_THAT(columnOf({.tensor = {.step = {1, 2, 1, 1, 1}}}, {}),
              ElementsAre(0, 2, 10, 12, 100, 102, 110));
}

PackedLayout twoGroupsARow(unsigned bits, unsigned sharedGroupBytes) {
  return {bits, sharedGroupBytes, {64, 2}, 64, {32, 2}};
}

Bytes counting(size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

TEST(PackedCopy, LoadsGroupsWithTheirGapsAndZerosOutside) {
  // The box starts at element 32 of the last row, so its second row is outside.
  const auto loaded = [](unsigned bits, unsigned sharedGroupBytes) {
    Bytes shared(64, 255);
    loadPacked(twoGroupsARow(bits, sharedGroupBytes), {.corner = {32, 1}}, counting(128), shared);
    return Bytes{shared[0], shared[7], shared[8], shared[12], shared[16], shared[32]};
  };
  EXPECT_THAT(loaded(4, 8), ElementsAre(80, 87, 88, 92, 0, 255));
  EXPECT_THAT(loaded(4, 16), ElementsAre(80, 87, 255, 255, 88, 0));
  EXPECT_THAT(loaded(6, 16), ElementsAre(88, 95, 96, 255, 100, 0));
}

TEST(PackedCopy, BlanksJustTheGaps) {
  Bytes shared(64);
  blankGaps(twoGroupsARow(6, 16), {}, shared);
  for (size_t group = 0; group < shared.size(); group += 16) {
    EXPECT_THAT(Bytes(&shared[group], &shared[group + 12]), Each(0));
    EXPECT_TRUE(isPoison(ByteView(shared).subspan(group + 12, 4)));
  }
}

TEST(PackedCopy, StoresTheLowSixBitsOfEachByte) {
  Bytes shared(64, 0xC0);
  shared[0] = 0xFF;
  shared[1] = 0x01;
  shared[3] = 0x20;
  Bytes global(128, 255);
  storePacked(twoGroupsARow(6, 16), {.corner = {0, 1}}, shared, global);
  EXPECT_THAT(Bytes(&global[63], &global[68]), ElementsAre(255, 0x7F, 0x00, 0x80, 0x00));
  EXPECT_THAT(Bytes(&global[87], &global[89]), ElementsAre(0, 255));
}

}  // namespace
}  // namespace gb10
