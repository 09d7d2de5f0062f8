// Tensor memory, for a block of whole warpgroups that works alone (cta_group::1).
// https://docs.nvidia.com/cuda/parallel-thread-execution/#tensor-memory
#pragma once

#include "async.cuh"

constexpr uint32_t kLanes = 128;

__device__ inline bool isFirstWarp() { return threadInBlock() < 32; }

// Orders one thread's tcgen05 operations before another's.
__device__ inline void handOver() {
  asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory");
  __syncthreads();
  asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
}

// Where an allocation's address arrives: in the control bytes, clear of the mbarriers.
__device__ inline uint32_t& addressSlot(uint32_t index = 0) { return dynamicShared[32 + index]; }

// One whole warp calls each of the next three.
__device__ inline void allocate(uint32_t& slot, uint32_t columns) {
  __syncwarp();
  asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;" ::"r"(
                   sharedAddress(&slot)),
               "r"(columns)
               : "memory");
}

__device__ inline void giveUpAllocating() {
  __syncwarp();
  asm volatile("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" ::: "memory");
}

__device__ inline void deallocate(uint32_t address, uint32_t columns) {
  __syncwarp();
  asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, %1;" ::"r"(address), "r"(columns)
               : "memory");
}

// The block's only allocation. Every thread takes part in making and in releasing it. A thread
// reaches the one lane that has its number within its warpgroup.
class TensorMemory {
 public:
  __device__ explicit TensorMemory(uint32_t columns) : columns_(columns) {
    if (isFirstWarp()) {
      allocate(addressSlot(), columns);
      giveUpAllocating();
    }
    handOver();
    address_ = addressSlot();
  }

  __device__ ~TensorMemory() {
    handOver();
    if (isFirstWarp()) deallocate(address_, columns_);
  }

  __device__ uint32_t address() const { return address_; }
  __device__ static uint32_t lane() { return threadInBlock() % kLanes; }

  // Writes the lane's first `count` columns, four at a time.
  __device__ void store(const uint32_t* words, uint32_t count) const {
#pragma unroll 1
    for (uint32_t column = 0; column < count; column += 4, words += 4) {
      __syncwarp();
      asm volatile(
          "tcgen05.st.sync.aligned.32x32b.x4.b32 [%0], {%1, %2, %3, %4};"
          "tcgen05.wait::st.sync.aligned;" ::"r"(warpAddress() + column),
          "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
          : "memory");
    }
  }

  // Reads them two at a time. The wait is in the same statement, so that no use can come before it.
  __device__ void load(uint32_t* words, uint32_t count) const {
#pragma unroll 1
    for (uint32_t column = 0; column < count; column += 2, words += 2) {
      __syncwarp();
      asm volatile(
          "tcgen05.ld.sync.aligned.32x32b.x2.b32 {%0, %1}, [%2];"
          "tcgen05.wait::ld.sync.aligned;"
          : "=r"(words[0]), "=r"(words[1])
          : "r"(warpAddress() + column)
          : "memory");
    }
  }

 private:
  // The same for a whole warp: its first lane is in the upper half, the column in the lower.
  __device__ uint32_t warpAddress() const { return address_ + (lane() / 32 * 32 << 16); }

  uint32_t columns_;
  uint32_t address_;
};
