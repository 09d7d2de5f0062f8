// What the kernels of the suite `health` and the host both need: results, sizes and right answers.
#pragma once

#ifdef __CUDACC__
#include "common.cuh"
#include "fold.h"
#define HEALTH_SHARED __device__ inline
#else
#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/fold.h"
#define HEALTH_SHARED inline
#endif

namespace gb10::health {

/// How long a kernel watched the timer, and for how much of that it was kept from running.
struct Lookout {
  uint64_t watchedNs;
  uint64_t lostNs;
};

/// One warp's part in a load that repeats its work until the time is up.
struct WarpWork {
  uint64_t startNs;
  uint64_t endNs;
  uint64_t cycles;
  uint32_t repeats;
  uint32_t sm;
};

struct LoadOutput {
  WarpWork* warps;
  /// For each thread, the sum of the signatures of its repeats, which should all be the same.
  uint64_t* sums;
  uint32_t durationNs;
  /// Mixed into each repeat's input, it keeps the compiler from doing the work only once.
  uint32_t zero;
};

/// One repeat of the tensor cores' work is so many instructions on each of so many accumulators.
constexpr uint32_t kMmaSteps = 128;
constexpr uint32_t kMmaChains = 8;

constexpr uint32_t kTurnSteps = 2048;
/// Four independent chains fill the FP32 units. One leaves room for the soak's other work.
constexpr uint32_t kFullTurnChains = 4;
constexpr uint32_t kSoakTurnChains = 1;

/// One repeat of the FP32 work. It turns points around a circle, so that an error never dies away.
template <uint32_t kChains>
HEALTH_SHARED uint32_t turnPoints(uint32_t lane, uint32_t salt) {
  constexpr float kAngle = 0.3F;
  float x[kChains];
  float y[kChains];
  for (uint32_t chain = 0; chain < kChains; ++chain) {
    x[chain] = static_cast<float>(1 + lane + 32 * chain);
    y[chain] = static_cast<float>(salt >> 8);
  }
#ifdef __CUDACC__
#pragma unroll 64
#endif
  for (uint32_t step = 0; step < kTurnSteps; ++step) {
    for (uint32_t chain = 0; chain < kChains; ++chain) {
      x[chain] = fmaf(y[chain], kAngle, x[chain]);
      y[chain] = fmaf(x[chain], -kAngle, y[chain]);
    }
  }
  uint32_t signature = 0;
  for (uint32_t chain = 0; chain < kChains; ++chain) {
    uint32_t bits[2];
    memcpy(&bits[0], &x[chain], sizeof(float));
    memcpy(&bits[1], &y[chain], sizeof(float));
    signature = fold(fold(signature, bits[0]), bits[1]);
  }
  return signature;
}

/// A block of a kernel that streams through memory takes one row, in four 16-byte loads a thread.
constexpr uint32_t kRowThreads = 256;
constexpr uint32_t kLoadsPerThread = 4;
constexpr uint32_t kRowBytes = kRowThreads * kLoadsPerThread * 16;

/// A word's part in its row's checksum. Any one wrong bit changes the sum, and so does a wrong
/// place.
HEALTH_SHARED uint32_t weighted(uint32_t word, uint32_t column) { return word * (2 * column + 1); }

enum class Pattern : uint32_t { kAddress, kWalkingBit, kRandom };

/// What one pass of the memory test stores. An odd pass is the inverse of the one before it.
struct Pass {
  Pattern pattern;
  uint32_t number;
  uint64_t seed;
  /// Where this piece stands in all the tested memory, so that no two pieces hold the same.
  uint64_t firstWord = 0;
};

HEALTH_SHARED uint64_t wordOf(const Pass& pass, uint64_t index) {
  index += pass.firstWord;
  const uint32_t pair = pass.number / 2;
  uint64_t word = 0;
  if (pass.pattern == Pattern::kAddress) {
    const uint32_t turn = 16 * pair % 64;
    word = 8 * index << turn | 8 * index >> (64 - turn) % 64;
  } else if (pass.pattern == Pattern::kWalkingBit) {
    word = uint64_t{1} << (index + 17 * uint64_t{pair}) % 64;
  } else {
    word = (index + pass.seed + (uint64_t{pair} << 40)) * 0x9E3779B97F4A7C15;
    word = (word ^ word >> 32) * 0xD6E8FEB86659FD93;
  }
  return pass.number % 2 == 0 ? word : ~word;
}

/// The soak and the thorough test go through the patterns in turn.
HEALTH_SHARED Pass passOfAllPatterns(uint32_t number, uint64_t seed) {
  return {static_cast<Pattern>(number / 2 % 3), number, seed};
}

struct MemoryLog {
  struct WrongWord {
    uint64_t offset;
    uint64_t expected;
    uint64_t got;
    uint64_t sm;
  };
  static constexpr uint32_t kKept = 4;

  uint64_t checkedRows;
  uint64_t wrongWords;
  WrongWord first[kKept];
};

/// In each block of the soak, the first warps multiply matrices, the next turn points, and the rest
/// test memory, each a piece at a time.
constexpr uint32_t kSoakWarps = 32;
constexpr uint32_t kSoakTensorWarps = 8;
constexpr uint32_t kSoakFp32Warps = 8;
constexpr uint32_t kSoakMemoryWarps = kSoakWarps - kSoakTensorWarps - kSoakFp32Warps;
constexpr uint32_t kSoakWordsPerThread = 2 * kLoadsPerThread;
constexpr uint32_t kSoakPieceWords = 32 * kSoakWordsPerThread;

struct SoakMemory {
  uint64_t address;
  uint64_t piecesPerWarp;
  uint64_t seed;
};

}  // namespace gb10::health
