// Kernels that stream through a matrix of bf16, a block to a row. They add to their results, so
// that one comparison checks every launch.
#include "health_shared.h"

using namespace gb10::health;

struct Row {
  uint4 loads[kLoadsPerThread][kRowThreads];
};

struct ThreadsShare {
  __device__ explicit ThreadsShare(const Row& row) {
#pragma unroll
    for (uint32_t load = 0; load < kLoadsPerThread; ++load)
      loads[load] = row.loads[load][threadIdx.x];
  }

  __device__ void storeIn(Row& row) const {
#pragma unroll
    for (uint32_t load = 0; load < kLoadsPerThread; ++load)
      row.loads[load][threadIdx.x] = loads[load];
  }

  uint4 loads[kLoadsPerThread];
};

KERNEL k_repeat_rows(Row* matrix, const Row* rows, uint32_t count) {
  ThreadsShare(rows[blockIdx.x % count]).storeIn(matrix[blockIdx.x]);
}

KERNEL k_read(const Row* __restrict__ matrix, uint32_t* sums) {
  const ThreadsShare share(matrix[blockIdx.x]);
  uint32_t sum = 0;
#pragma unroll
  for (uint32_t load = 0; load < kLoadsPerThread; ++load) {
    const uint4 words = share.loads[load];
    const uint32_t column = 4 * (load * kRowThreads + threadIdx.x);
    sum += weighted(words.x, column) + weighted(words.y, column + 1) +
           weighted(words.z, column + 2) + weighted(words.w, column + 3);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], sum);
}

// One load a thread copies faster than four.
KERNEL k_copy(const uint4* __restrict__ from, uint4* __restrict__ to) {
  const uint32_t index = blockIdx.x * kRowThreads + threadIdx.x;
  if (!kOmit) to[index] = from[index];
}

__device__ inline float addProducts(float sum, uint32_t left, uint32_t right) {
  constexpr uint32_t kHigh = 0xFFFF0000;
  sum = fmaf(__uint_as_float(left << 16), __uint_as_float(right << 16), sum);
  return fmaf(__uint_as_float(left & kHigh), __uint_as_float(right & kHigh), sum);
}

KERNEL k_gemv(const Row* __restrict__ matrix, const Row* __restrict__ vector, float* sums) {
  const ThreadsShare share(matrix[blockIdx.x]);
  const ThreadsShare factors(*vector);
  float sum = 0;
#pragma unroll
  for (uint32_t load = 0; load < kLoadsPerThread; ++load) {
    const uint4 left = share.loads[load];
    const uint4 right = factors.loads[load];
    sum = addProducts(addProducts(sum, left.x, right.x), left.y, right.y);
    sum = addProducts(addProducts(sum, left.z, right.z), left.w, right.w);
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.x], sum);
}
