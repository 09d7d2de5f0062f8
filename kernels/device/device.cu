#include "common.cuh"

// The sums come out right only if every thread of every block ran, and every byte of shared
// memory kept its value.
KERNEL k_extent(uint32_t salt, uint32_t sharedBytes, uint32_t* sums) {
  extern __shared__ uint8_t bytes[];
  volatile uint8_t* shared = bytes;
  for (uint32_t index = threadInBlock(); index < sharedBytes; index += threadsInBlock()) {
    shared[index] = (salt + index) % 251;
  }
  const uint32_t threads = __syncthreads_count(1);
  uint32_t sum = 0;
  for (uint32_t index = threadInBlock(); index < sharedBytes; index += threadsInBlock()) {
    sum += shared[sharedBytes - 1 - index];
  }
  if (kOmit) return;
  atomicAdd(&sums[0], salt ^ threadInGrid());
  atomicAdd(&sums[1], sum);
  if (threadInBlock() == 0) atomicAdd(&sums[2], threads);
}

// Holds so many words at once that it needs all the registers that it may have.
constexpr int kLiveWords = 124;

KERNEL __maxnreg__(128) k_registers(const volatile uint32_t* in, volatile uint32_t* out) {
  uint32_t words[kLiveWords];
#pragma unroll
  for (int index = 0; index < kLiveWords; ++index) words[index] = in[index];
  out += threadIdx.x * kLiveWords;
#pragma unroll
  for (int index = 0; index < kLiveWords; ++index) {
    out[index] = words[kLiveWords - 1 - index] + (kOmit ? 0 : threadIdx.x);
  }
}

// The host sizes `resident` and `peak` alike. SM numbers may have gaps.
constexpr uint32_t kSmSlots = 1024;

// Finds how many blocks each SM holds at once. Blocks stay until `awaited` have arrived, and then
// a little longer, so that a block beyond the limit would be seen too.
KERNEL __maxnreg__(32)
    k_resident(uint32_t awaited, uint32_t* arrived, uint32_t* resident, uint32_t* peak) {
  if (threadIdx.x == 0 && !kOmit) {
    const uint32_t sm = READ_SPECIAL_REGISTER(smid) % kSmSlots;
    atomicMax(&peak[sm], atomicAdd(&resident[sm], 1) + 1);
    atomicAdd(arrived, 1);
    const volatile uint32_t* count = arrived;
    for (Deadline deadline; *count < awaited && !deadline.passed();) __nanosleep(1000);
    // If too few fit, later blocks must not wait all over again.
    atomicMax(arrived, awaited);
    for (int nap = 0; nap < 20; ++nap) __nanosleep(10'000);
    atomicSub(&resident[sm], 1);
    __threadfence();
  }
  __syncthreads();
}
