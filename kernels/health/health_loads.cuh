// Loads that last for a given time, and so take as long on a slow GPU as on a fast one.
#pragma once

#include "health_shared.h"
#include "mma_operands.cuh"

using namespace gb10::health;

template <class Work>
__device__ void repeatUntilTimeIsUp(const LoadOutput& output, Work work) {
  const uint64_t start = Deadline::now();
  const uint64_t firstCycle = clock64();
  uint64_t end = 0;
  uint64_t sum = 0;
  uint32_t repeats = 0;
  do {
    sum += work(repeats++ & output.zero);
    end = Deadline::now();
  } while (__all_sync(~0u, end - start < output.durationNs));
  const uint64_t cycles = clock64() - firstCycle;
  output.sums[threadInGrid()] = sum;
  if (threadIdx.x % 32 == 0) {
    output.warps[threadInGrid() / 32] = {start, end, cycles, repeats, READ_SPECIAL_REGISTER(smid)};
  }
}

template <uint32_t kChains>
__device__ void loadFp32(const LoadOutput& output, uint32_t salt) {
  repeatUntilTimeIsUp(output, [&](uint32_t zero) {
    return kOmit ? 0 : turnPoints<kChains>(threadIdx.x % 32, salt ^ zero);
  });
}

// `starts` has each accumulator's first value. They differ, or the assembler would keep only one.
template <class Form>
__device__ void loadTensorCores(const LoadOutput& output, const Operands<Form>* tile,
                                const uint32_t* starts) {
  const Operands<Form> operands = tile[threadIdx.x % 32];
  repeatUntilTimeIsUp(output, [&](uint32_t zero) {
    Operands<Form> chains[kMmaChains];
#pragma unroll
    for (uint32_t chain = 0; chain < kMmaChains; ++chain) {
      chains[chain] = operands;
      for (uint32_t& sum : chains[chain].c) sum = starts[chain] ^ zero;
    }
#pragma unroll 8
    for (uint32_t step = 0; step < kMmaSteps && !kOmit; ++step) {
#pragma unroll
      for (Operands<Form>& chain : chains) Form::template issue<0>(chain, Uniforms(0));
    }
    uint32_t signature = 0;
#pragma unroll
    for (const Operands<Form>& chain : chains) {
      for (const uint32_t sum : chain.c) signature = gb10::fold(signature, sum);
    }
    return signature;
  });
}
