// A thread's share of a pass of the memory test: four pairs of words, `stride` pairs apart.
#pragma once

#include "health_shared.h"

using namespace gb10::health;

struct alignas(16) WordPair {
  uint64_t words[2];
};

__device__ inline void writeShare(WordPair* memory, uint64_t first, uint32_t stride,
                                  const Pass& pass) {
#pragma unroll
  for (uint32_t load = 0; load < kLoadsPerThread; ++load) {
    const uint64_t pair = first + load * stride;
    memory[pair] = {wordOf(pass, 2 * pair), wordOf(pass, 2 * pair + 1)};
  }
}

__device__ inline uint64_t countUp(uint64_t& count) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1);
}

// Gives the number of right words.
__device__ inline uint32_t checkShare(const WordPair* memory, uint64_t first, uint32_t stride,
                                      const Pass& pass, MemoryLog* log) {
  WordPair pairs[kLoadsPerThread];
#pragma unroll
  for (uint32_t load = 0; load < kLoadsPerThread; ++load)
    pairs[load] = memory[first + load * stride];
  uint32_t right = 2 * kLoadsPerThread;
#pragma unroll
  for (uint32_t word = 0; word < 2 * kLoadsPerThread; ++word) {
    const uint64_t index = 2 * (first + word / 2 * stride) + word % 2;
    const uint64_t expected = wordOf(pass, index);
    const uint64_t got = pairs[word / 2].words[word % 2];
    if (got == expected) continue;
    --right;
    const uint64_t place = countUp(log->wrongWords);
    if (place < MemoryLog::kKept)
      log->first[place] = {8 * (pass.firstWord + index), expected, got,
                           READ_SPECIAL_REGISTER(smid)};
  }
  return right;
}
