// What the host and the device agree on for a sweep of an approximate function.
#pragma once

namespace gb10 {

// A block takes one slice of the 2^32 inputs.
constexpr unsigned kSliceSize = 1U << 18;
constexpr unsigned kSliceCount = 1U << 14;
constexpr unsigned kSliceThreads = 256;

// The input of a slice that uses the greatest share of its bound. Values are f32 bits.
struct WorstInput {
  double share;
  unsigned input;
  unsigned output;
};

// The bits of the numerator that a division pairs with a divisor.
constexpr unsigned numeratorFor(unsigned divisor, unsigned salt) {
  const unsigned spread = (divisor ^ salt) * 0x2C1B3C6DU;
  return (spread ^ (spread >> 16)) * 0x297A2D39U;
}

}  // namespace gb10
