#include "tests/reference/sm120/chains/chains.h"

#include "tests/reference/sm120/chains/inputs.h"

namespace gb10::mma {
namespace {

void load(Matrix& matrix, const Elements& elements, size_t start, size_t rowStride,
          size_t columnStride = 1) {
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = 0; column < matrix.columns(); ++column)
      matrix(row, column) = elements.get(start + row * rowStride + column * columnStride);
  }
}

}  // namespace

std::string hashOfChains(const Instruction& form, const Accumulation& accumulation) {
  const ChainInputs inputs = inputsOf(form);
  const bool isScaled = form.scales > 0;
  const size_t steps = isScaled ? kScaledSteps : kPlainSteps;
  const size_t chains = isScaled ? kScaledTiles / steps : inputs.c.size() / 128;
  const size_t length = isScaled ? form.k : steps * form.k;
  const size_t scales = form.scales;

  const Instruction computed = withPaddingRead(form);
  Tile tile(computed);
  Elements d(form.accumulator, chains * 128);
  for (size_t chain = 0; chain < chains; ++chain) {
    for (size_t step = 0; step < steps; ++step) {
      const size_t source = isScaled ? chain * steps + step : chain;
      const size_t column = isScaled ? 0 : step * form.k;
      if (step == 0) load(tile.c, inputs.c, source * 128, 8);
      load(tile.a, inputs.a, source * 16 * length + column, length);
      load(tile.b, inputs.b, source * 8 * length + column, length);
      load(tile.scaleA, inputs.scaleA, source * 16 * scales, scales);
      load(tile.scaleB, inputs.scaleB, source * 8 * scales, 1, 8);
      tile.c = multiply(tile, accumulation);
    }
    for (size_t index = 0; index < 128; ++index)
      d.set(chain * 128 + index, tile.c.elements()[index]);
  }
  return sha256(d.bytes());
}

}  // namespace gb10::mma
