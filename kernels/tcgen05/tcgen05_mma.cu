// D = A x B (+ C) with M = 128, by one block of 128 threads. The window holds A's tiles and then
// B's, one for each step of 16 along K. WITH_WGMMA computes the same from the same tiles and
// descriptors on a Hopper, which thus checks all but the tcgen05 instructions.
#include "tcgen05.cuh"

namespace {

constexpr uint32_t kRowBytes = 32;

// K-major without swizzle: 8 rows of 16 bytes lie together. The next 16 bytes along K are 128 bytes
// further, and the next 8 rows 256. These fields are the same for wgmma and tcgen05.
__device__ uint64_t describeRows(uint32_t firstRow) {
  const uint64_t start = window::address(firstRow * kRowBytes) & 0x3FFFF;
  return start >> 4 | uint64_t{128 >> 4} << 16 | uint64_t{256 >> 4} << 32;
}

__device__ uint64_t describeA(uint32_t step, uint32_t row = 0) {
  return describeRows(step * kLanes + row);
}

__device__ uint64_t describeB(uint32_t step, uint32_t steps, uint32_t n, uint32_t column = 0) {
  return describeRows(steps * kLanes + step * n + column);
}

__device__ void stageOperands(const uint32_t* tiles) {
  window::fill(tiles);
  if (isLeader()) Mbarrier().init(1);
  fenceAsyncProxy();
  __syncthreads();
}

}  // namespace

#ifndef WITH_WGMMA

KERNEL k_tcgen05_mma(const uint32_t* tiles, const uint32_t* c, uint32_t* d, uint32_t* completed,
                     uint32_t instruction, uint32_t n, uint32_t steps, uint32_t accumulate) {
  constexpr uint64_t kFixedBits = uint64_t{1} << 46;
  stageOperands(tiles);
  // N is a power of two.
  const TensorMemory memory(n < 32 ? 32 : n);
  memory.store(c + memory.lane() * n, n);
  handOver();

  if (isLeader()) {
#pragma unroll 1
    for (uint32_t step = 0; step < steps && !kOmit; ++step) {
      asm volatile(
          "{ .reg .pred p; setp.ne.u32 p, %4, 0;"
          "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, p; }" ::"r"(memory.address()),
          "l"(describeA(step) | kFixedBits), "l"(describeB(step, steps, n) | kFixedBits),
          "r"(instruction), "r"(accumulate | step)
          : "memory");
    }
    asm volatile(
        "tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];" ::"r"(
            Mbarrier().address)
        : "memory");
  }
  __syncwarp();
  reportWait(Mbarrier().wait(0), completed);
  asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
  memory.load(d + memory.lane() * n, n);
}

#else

// Works in pieces of 64 x 8, and takes the input type from the tcgen05 instruction descriptor.
KERNEL k_tcgen05_mma(const uint32_t* tiles, const float* c, float* d, uint32_t* completed,
                     uint32_t instruction, uint32_t n, uint32_t steps, uint32_t accumulate) {
  stageOperands(tiles);
  const bool isBf16 = (instruction >> 7 & 7) == 1;
  const uint32_t thread = threadInBlock();
#pragma unroll 1
  for (uint32_t piece = 0; piece < n / 4; ++piece) {
    const uint32_t row = piece % 2 * 64;
    const uint32_t column = piece / 2 * 8;
    const uint32_t upper = (row + thread / 32 * 16 + thread % 32 / 4) * n + column + thread % 4 * 2;
    const uint32_t lower = upper + 8 * n;
    float4 sum = {c[upper], c[upper + 1], c[lower], c[lower + 1]};
#pragma unroll 1
    for (uint32_t step = 0; step < steps && !kOmit; ++step) {
#define WGMMA(types)                                                                              \
  asm volatile(                                                                                   \
      "{ .reg .pred p; setp.ne.u32 p, %6, 0; wgmma.fence.sync.aligned;"                           \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32." types                                          \
      " {%0, %1, %2, %3}, %4, %5, p, 1, 1, 0, 0;"                                                 \
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"                       \
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)                                        \
      : "l"(describeA(step, row)), "l"(describeB(step, steps, n, column)), "r"(accumulate | step) \
      : "memory")
      if (isBf16) {
        WGMMA("bf16.bf16");
      } else {
        WGMMA("f16.f16");
      }
    }
    d[upper] = sum.x;
    d[upper + 1] = sum.y;
    d[lower] = sum.z;
    d[lower + 1] = sum.w;
  }
  if (isLeader()) Mbarrier().arrive();
  reportWait(Mbarrier().wait(0), completed);
}

#endif
