#include "tcgen05.cuh"

// Holds `count` allocations at once and reports their addresses. An allocation waits for free
// columns, so the grid must be one block and all of them must fit together.
KERNEL k_tcgen05_alloc(uint32_t* addresses, uint32_t columns, uint32_t count) {
  if (threadInBlock() < count) addressSlot(threadInBlock()) = kPoison;
  __syncthreads();
  if (!kOmit && isFirstWarp()) {
#pragma unroll 1
    for (uint32_t i = 0; i < count; ++i) allocate(addressSlot(i), columns);
    giveUpAllocating();
  }
  handOver();
  if (threadInBlock() < count) addresses[threadInBlock()] = addressSlot(threadInBlock());
  if (!kOmit && isFirstWarp()) {
#pragma unroll 1
    for (uint32_t i = 0; i < count; ++i) deallocate(addressSlot(i), columns);
  }
}
