#include "tests/reference/sm120/chains/inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/memo.h"
#include "tests/reference/sm120/chains/generators.h"

namespace gb10::mma {
namespace {

/// The inputs of a form whose A and B are of one type.
struct Drawn {
  Elements a;
  Elements b;
  Elements c;
  Elements scaleA;
  Elements scaleB;
};

Drawn blankInputs(const Instruction& form, size_t tiles, size_t length) {
  const size_t scales = form.scales;
  return {{form.a, tiles * 16 * length},
          {form.a, tiles * 8 * length},
          {form.accumulator, tiles * 128},
          {ue8m0, tiles * 16 * scales},
          {ue8m0, tiles * 8 * scales}};
}

/// Sets the elements of one of `tiles` tiles.
template <class Make>
void fillTile(Elements& elements, size_t tile, size_t tiles, Make make) {
  const size_t count = elements.size() / tiles;
  for (size_t index = 0; index < count; ++index) elements.set(tile * count + index, make());
}

/// A number within `spread` binades of 1, with random bits around it in its container.
uint32_t nearOne(PythonStream& stream, const Type& type, int spread) {
  const FloatFormat& format = *type.format;
  const auto largestField = static_cast<int>(format.maxFiniteCode() >> format.fractionBits);
  uint32_t code =
      std::clamp(format.bias() - spread + stream.below(2 * spread + 1), 1, largestField);
  code = code << format.fractionBits | stream.bits(format.fractionBits);
  code |= stream.bits(1) << format.magnitudeBits();
  const uint64_t used = (format.signMask() | format.magnitudeMask()) << type.shift;
  return code << type.shift | (stream.bits(std::max(type.bits, 8)) & ~used);
}

/// The start of a row of A and of a column of B, and their C, in a tile of zeros.
struct Corner {
  std::vector<double> a;
  std::vector<double> b;
  double c = 0;
};

/// The tiles that follow the random ones, for f16 operands.
std::vector<Corner> cornersOf(const Instruction& form) {
  if (form.a != f16) return {};
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<Corner> corners = {{{-0x1p13, -0.5, -0.25, -0.125}, {0x1p10, 1, 1, 1}, 0x1p23},
                                 {{0x1.004p-12}, {0x1.00cp-12}},
                                 {{0x1p-12, 0x1p-24}, {0x1p-13, 0x1p-19}},
                                 {{0x1p-15}, {0x1p-15}, -1},
                                 {{-0x1p-15}, {0x1p-15}, 1},
                                 {{1, -1}, {1, 1}},
                                 {{}, {}, -0.0},
                                 {{}, {}, form.accumulator.valueOf(1)},
                                 {{std::numeric_limits<double>::quiet_NaN()}, {1}},
                                 {{kInfinity, -kInfinity}, {1, 1}},
                                 {{kInfinity}, {0}}};
  // The first one's C is too large for f16.
  if (form.accumulator == f16) corners.erase(corners.begin());
  return corners;
}

void writeCorner(Elements& elements, const Type& type, size_t tile, size_t tiles,
                 const std::vector<double>& values) {
  size_t next = 0;
  fillTile(elements, tile, tiles,
           [&] { return encode(*type.format, next < values.size() ? values[next++] : 0); });
}

/// Half the tiles are random bits, and half are near 1.
Drawn plainInputs(const Instruction& form) {
  constexpr size_t kRandomTiles = 1024;
  const std::vector<Corner> corners = cornersOf(form);
  const size_t tiles = kRandomTiles + corners.size();
  Drawn inputs = blankInputs(form, tiles, size_t{kPlainSteps} * form.k);
  NumpyStream raw;
  for (Elements* const elements : {&inputs.a, &inputs.b, &inputs.c})
    fillTile(*elements, 0, 1, [&] { return raw.word() >> (32 - elements->bits()); });
  PythonStream stream;
  for (size_t tile = kRandomTiles / 2; tile < kRandomTiles; ++tile) {
    for (Elements* const elements : {&inputs.a, &inputs.b})
      fillTile(*elements, tile, tiles, [&] { return nearOne(stream, form.a, 2); });
    fillTile(inputs.c, tile, tiles, [&] { return nearOne(stream, form.accumulator, 3); });
  }
  for (size_t index = 0; index < corners.size(); ++index) {
    writeCorner(inputs.a, f16, kRandomTiles + index, tiles, corners[index].a);
    writeCorner(inputs.b, f16, kRandomTiles + index, tiles, corners[index].b);
    writeCorner(inputs.c, form.accumulator, kRandomTiles + index, tiles, {corners[index].c});
  }
  return inputs;
}

void fillWithRawBits(Elements& elements, NumpyStream& raw) {
  uint32_t word = 0;
  for (size_t index = 0; index < elements.size(); ++index) {
    word = index * elements.bits() % 32 == 0 ? raw.word() : word >> 8;
    elements.set(index, word);
  }
}

uint32_t scaleNearOne(PythonStream& stream, const Type& scale) {
  if (scale == ue8m0) return 119 + stream.below(17);
  const uint32_t unusedBit = stream.bits(1) << 7;
  return unusedBit | (0x30 + stream.below(25));
}

uint64_t addendNearOne(PythonStream& stream) {
  const double sign = stream.below(2) == 0 ? -1 : 1;
  const double significand = 1 + stream.fraction();
  return encode(kF32, std::ldexp(sign * significand, stream.below(7) - 3));
}

/// A third of the tiles are random bits, a third have scales near 1, and in the rest all is near 1.
Drawn scaledInputs(const Instruction& form) {
  // No chain reaches the further tiles, but they take their share of the random bits.
  const size_t tiles = kScaledTiles + (form.scale == ue8m0 ? 5 : 7);
  Drawn inputs = blankInputs(form, tiles, form.k);
  NumpyStream raw;
  for (Elements* const elements : {&inputs.a, &inputs.b, &inputs.c, &inputs.scaleA, &inputs.scaleB})
    fillWithRawBits(*elements, raw);
  PythonStream stream;
  for (size_t tile = kScaledTiles / 3; tile < kScaledTiles; ++tile) {
    for (Elements* const scales : {&inputs.scaleA, &inputs.scaleB})
      fillTile(*scales, tile, tiles, [&] { return scaleNearOne(stream, form.scale); });
  }
  for (size_t tile = kScaledTiles / 3 * 2; tile < kScaledTiles; ++tile) {
    for (Elements* const elements : {&inputs.a, &inputs.b})
      fillTile(*elements, tile, tiles, [&] { return nearOne(stream, form.a, 1); });
    fillTile(inputs.c, tile, tiles, [&] { return addendNearOne(stream); });
  }
  return inputs;
}

const Drawn& drawnFor(Instruction form, const Type& element, const Type& accumulator) {
  static Memo<Drawn> made;
  form.a = form.b = element;
  form.accumulator = accumulator;
  form.kind = {};
  return made.get(form.name(),
                  [&] { return form.scales > 0 ? scaledInputs(form) : plainInputs(form); });
}

}  // namespace

ChainInputs inputsOf(const Instruction& form) {
  // An element takes the same draws whatever its type, so the forms of bytes share their operands.
  const bool hasBytes = form.a.bits == 8;
  const Type& accumulator = hasBytes ? f32 : form.accumulator;
  const Drawn& rest = drawnFor(form, hasBytes ? e4m3 : form.a, form.accumulator);
  return {drawnFor(form, form.a, accumulator).a, drawnFor(form, form.b, accumulator).b, rest.c,
          rest.scaleA, rest.scaleB};
}

}  // namespace gb10::mma
