// Kernels for memory that does not come from cuMemAlloc.
#include "common.cuh"

KERNEL k_complement(const uint32_t* in, uint32_t words, uint32_t* out) {
  for (uint32_t word = threadInGrid(); word < words; word += gridDim.x * blockDim.x) {
    if (!kOmit) out[word] = ~in[word];
  }
}

// `first` and `second` are two mappings of the same memory.
KERNEL k_through_alias(const uint32_t* in, uint32_t* first, uint32_t* second, uint32_t* out) {
  const uint32_t word = threadInGrid();
  // This brings the old value into the cache under the second address.
  const uint32_t before = second[word];
  asm volatile("fence.proxy.alias;" ::: "memory");
  if (!kOmit) first[word] = before ^ in[word];
  asm volatile("fence.proxy.alias;" ::: "memory");
  out[word] = second[word];
}

// The system's scope is legal on host memory only where the link to the CPU has atomics.
KERNEL k_take_tickets(uint32_t* counter, uint32_t sharedWithCpu, uint32_t each, uint32_t* tickets) {
#pragma unroll 1
  for (uint32_t turn = 0; turn < each && !kOmit; ++turn) {
    tickets[threadInGrid() * each + turn] =
        sharedWithCpu ? atomicAdd_system(counter, 1) : atomicAdd(counter, 1);
  }
}
