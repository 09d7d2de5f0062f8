#include "common.cuh"

constexpr uint32_t kWarpgroup = 128;
constexpr uint32_t kThreads = 3 * kWarpgroup;
// More than the 168 registers that each thread is launched with.
constexpr int kHeldWords = 200;

// The first warpgroup gives up registers and copies a word a thread. The other two take them, hold
// kHeldWords words a thread across a barrier, and store them in reverse.
template <int kFew, int kMany>
__device__ void holdWords(const volatile uint32_t* in, volatile uint32_t* out) {
  constexpr uint32_t kTakers = kThreads - kWarpgroup;
  const uint32_t blockStart = blockIdx.x * (kWarpgroup + kTakers * kHeldWords);
  in += blockStart + threadIdx.x;
  out += blockStart + threadIdx.x;
  if (threadIdx.x < kWarpgroup) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(kFew));
    *out = *in;
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(kMany));
    uint32_t held[kHeldWords];
#pragma unroll
    for (int word = 0; word < kHeldWords; ++word) held[word] = in[word * kTakers];
    asm volatile("barrier.sync 1, %0;" : : "n"(kTakers) : "memory");
#pragma unroll
    for (int word = 0; word < kHeldWords; ++word) out[word * kTakers] = held[kHeldWords - 1 - word];
  }
}

// Without the bounds, ptxas does not know the count at entry and drops the instruction.
KERNEL __launch_bounds__(kThreads, 1) k_setmaxnreg_232(const uint32_t* in, uint32_t* out) {
  holdWords<40, 232>(in, out);
}

KERNEL __launch_bounds__(kThreads, 1) k_setmaxnreg_240(const uint32_t* in, uint32_t* out) {
  holdWords<24, 240>(in, out);
}
