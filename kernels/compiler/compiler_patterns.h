// Ordinary code of the kinds that toolkits have compiled wrongly for users. The host compiles the
// same text, and its answer is the right one. Each gives a thread's word from `words`.
#pragma once

#ifdef __CUDACC__
#define PATTERN __device__ inline
#else
#include <cmath>
#define PATTERN inline
#endif

namespace gb10::patterns {

constexpr unsigned kWords = 1024;

/// As quantised weights are unpacked: each byte of a packed word picks an entry of a table.
PATTERN unsigned byteIndex(const unsigned* words, unsigned thread) {
  const unsigned packed[2] = {words[thread], words[thread ^ 1]};
  const auto* const bytes = reinterpret_cast<const unsigned char*>(packed);
  const unsigned highBits = words[thread ^ 2];
  unsigned sum = 0;
  for (unsigned index = 0; index < 8; ++index)
    sum = 31 * sum + words[bytes[index] | (highBits << (8 - index) & 0x100)];
  return sum;
}

struct TwoFields {
  short low;
  short high;
};

PATTERN unsigned magnitudes(TwoFields fields) {
  const int low = fields.low;
  const auto high = static_cast<unsigned short>(fields.high < 0 ? -fields.high : fields.high);
  return 3U * static_cast<unsigned>(low < 0 ? -low : low) + high;
}

PATTERN int larger(int left, int right) { return left > right ? left : right; }

/// The largest of x, -x and y, as the scale of a block is found.
PATTERN unsigned largestMagnitude(const unsigned* words, unsigned thread) {
  const int x = static_cast<int>(words[thread]) >> 9;
  const int y = static_cast<int>(words[thread ^ 1]) >> 9;
  const float real =
      fmaxf(fmaxf(static_cast<float>(y), -static_cast<float>(y)), static_cast<float>(x));
  return 3U * static_cast<unsigned>(larger(larger(x, -x), y)) + static_cast<unsigned>(real);
}

/// A state that is carried backward through time, with a scale that the compiler knows to be 1.
PATTERN unsigned unitScale(const unsigned* words, unsigned thread) {
  constexpr float kScale = 1;
  float state = 0;
  float sum = 0;
  for (unsigned step = 1 + words[0] % 32; step-- > 0;) {
    const unsigned word = words[(thread + 32 * step) % kWords];
    state = state * ((word & 0x100) != 0 ? kScale : 0) + kScale * static_cast<float>(word & 0xFF);
    sum += state * kScale;
  }
  return static_cast<unsigned>(sum);
}

/// More live values than the kernel may have registers.
PATTERN unsigned registerPressure(const unsigned* words, unsigned thread) {
  constexpr unsigned kLive = 64;
  unsigned live[kLive];
  for (unsigned index = 0; index < kLive; ++index) live[index] = words[(thread + index) % kWords];
  for (unsigned round = 1 + words[0] % 8; round > 0; --round) {
    for (unsigned index = 0; index < kLive; ++index)
      live[index] = live[index] * live[(index + 7) % kLive] + (live[(index + 29) % kLive] >> 3 | 1);
  }
  unsigned sum = 0;
  for (const unsigned value : live) sum = 31 * sum + value;
  return sum;
}

}  // namespace gb10::patterns
