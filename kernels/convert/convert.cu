// One kernel for each form of cvt. The host defines FORMS as a list of SWEEP and TABLE lines, whose
// PTX takes the upper input in %1 and the lower in %2, and leaves the result in %0.
#include "common.cuh"
#include "convert_digest.h"

// Digests one chunk of all 2^32 inputs in each block. A replay passes `outputs`, and so gets them
// from the same machine code.
template <class Convert>
__device__ void sweep(Convert convert, uint32_t firstChunk, uint64_t* digests, uint32_t* outputs) {
  constexpr uint32_t kEach = gb10::kChunkSize / gb10::kSweepThreads;
  const uint32_t offset = blockIdx.x * gb10::kChunkSize + threadIdx.x * kEach;
  const uint32_t first = firstChunk * gb10::kChunkSize + offset;

  uint64_t digest = 0;
  uint32_t hash = gb10::indexHash(first);
#pragma unroll 4
  for (uint32_t i = 0; i < kEach; ++i) {
    const uint32_t index = first + i;
    const uint32_t output = convert(~index, index);
    const uint32_t nextHash = gb10::indexHash(index + 1);
    digest += uint64_t{output} * (gb10::kMeanWeight + nextHash - hash);
    hash = nextHash;
    if (outputs != nullptr) outputs[offset + i] = output;
  }

  __shared__ uint64_t parts[gb10::kSweepThreads];
  parts[threadIdx.x] = digest;
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (uint32_t thread = 1; thread < gb10::kSweepThreads; ++thread) digest += parts[thread];
  digests[blockIdx.x] = digest;
}

#define CONVERTER(ptx)                                                     \
  [](uint32_t upper, uint32_t lower) {                                     \
    uint32_t output = lower;                                               \
    if (!kOmit) asm volatile(ptx : "=r"(output) : "r"(upper), "r"(lower)); \
    return output;                                                         \
  }

#define SWEEP(name, ptx)                                                   \
  KERNEL name(uint32_t firstChunk, uint64_t* digests, uint32_t* outputs) { \
    sweep(CONVERTER(ptx), firstChunk, digests, outputs);                   \
  }

// For narrow sources, which come packed in one register.
#define TABLE(name, ptx)                                                 \
  KERNEL name(const uint32_t* inputs, uint32_t* outputs) {               \
    outputs[threadInGrid()] = CONVERTER(ptx)(0, inputs[threadInGrid()]); \
  }

FORMS
