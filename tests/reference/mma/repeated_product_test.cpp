#include "fixtures/reference/mma/repeated_product.h"

#include <gtest/gtest.h>

#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/reference/mma/model.h"

namespace gb10::mma {
namespace {

// No GPU at hand has the FP4 and FP8 instructions, so the model of sm_12x stands for one.
TEST(RepeatedProduct, TheModelOfAGb10LosesNoBitOfIt) {
  size_t checked = 0;
  for (const Instruction& instruction : allInstructions()) {
    if (instruction.isWarpgroup() || instruction.accumulator.bits != 32 ||
        instruction.a != instruction.b || (instruction.isSparse() && instruction.scales != 4)) {
      continue;
    }
    Random random(++checked);
    Tile tile = RepeatedProduct(instruction, random).tile;
    const Type& type = instruction.accumulator;
    const Matrix once = multiply(tile, {});
    tile.c.elements().assign(once.elements().size(), type.containerOf(health::kMmaChains));
    for (uint32_t step = 0; step < health::kMmaSteps; ++step)
      tile.c = multiply(tile, accumulationOf(instruction, Generation::kSm12x));
    for (size_t index = 0; index < once.elements().size(); ++index) {
      ASSERT_EQ(type.valueOf(tile.c.elements()[index]),
                health::kMmaChains + health::kMmaSteps * type.valueOf(once.elements()[index]))
          << instruction.name();
    }
  }
  EXPECT_GT(checked, 20);
}

}  // namespace
}  // namespace gb10::mma
