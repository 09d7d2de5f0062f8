// The two random streams behind tensor-mirror's inputs: NumPy's and Python's, both seeded with 1.
#pragma once

#include <bit>
#include <cstdint>
#include <random>

namespace gb10::mma {

/// PCG64 with the XSL-RR output. Each output is two words, the low one first.
class NumpyStream {
 public:
  uint32_t word() {
    hasHighWord_ = !hasHighWord_;
    if (!hasHighWord_) return static_cast<uint32_t>(output_ >> 32);
    state_ = state_ * joined(0x2360ed051fc65da4, 0x4385df649fccf645) +
             joined(0x922af2da2645f895, 0xa19857b95740937b);
    output_ =
        std::rotr(static_cast<uint64_t>(state_ >> 64 ^ state_), static_cast<int>(state_ >> 122));
    return static_cast<uint32_t>(output_);
  }

 private:
  static constexpr __uint128_t joined(uint64_t high, uint64_t low) {
    return __uint128_t{high} << 64 | low;
  }

  __uint128_t state_ = joined(0x9c5b484bfedb756c, 0x2a6e7d6f320fbc7e);
  uint64_t output_ = 0;
  bool hasHighWord_ = false;
};

/// MT19937, drawn from as Python's `random` does.
class PythonStream {
 public:
  PythonStream();

  uint32_t bits(int count) { return static_cast<uint32_t>(engine_()) >> (32 - count); }
  int below(unsigned limit) {
    for (;;) {
      const uint32_t value = bits(static_cast<int>(std::bit_width(limit)));
      if (value < limit) return static_cast<int>(value);
    }
  }
  /// From 0 to 1, with 53 bits.
  double fraction() {
    const double high = bits(27);
    return (high * 0x1p26 + bits(26)) * 0x1p-53;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace gb10::mma
