#include "common.cuh"

constexpr int kMaxThreads = 1024;

// Odd and even lanes swap words through shared memory, from the two sides of a branch.
KERNEL k_warp_barrier(const uint32_t* in, uint32_t* out) {
  __shared__ volatile uint32_t slots[kMaxThreads];
  slots[threadIdx.x] = kPoison;
  __syncthreads();
  if (threadIdx.x % 2 == 0) {
    slots[threadIdx.x] = in[threadInGrid()];
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    out[threadInGrid()] = slots[threadIdx.x + 1];
  } else {
    __nanosleep(2000);
    slots[threadIdx.x] = in[threadInGrid()];
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
    out[threadInGrid()] = slots[threadIdx.x - 1];
  }
}

__device__ void arriveAt(uint32_t barrier, uint32_t threads) {
  asm volatile("barrier.arrive %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

__device__ void waitAt(uint32_t barrier, uint32_t threads) {
  asm volatile("barrier.sync %0, %1;" : : "r"(barrier), "r"(threads) : "memory");
}

// The block is teams of `side` producers and `side` consumers, each team with two barriers of its
// own. The sides take turns at being late, so that a barrier that does not hold shows.
KERNEL k_named_barriers(const uint32_t* in, uint32_t side, uint32_t rounds, uint32_t* out) {
  __shared__ uint32_t slots[kMaxThreads];
  slots[threadIdx.x] = kPoison;
  __syncthreads();

  const uint32_t team = threadIdx.x / (2 * side);
  const bool produces = threadIdx.x / side % 2 == 0;
  const uint32_t slot = team * side + threadIdx.x % side;
  const uint32_t full = 2 * team + 1;
  const uint32_t empty = 2 * team;
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
    const uint32_t index = (blockIdx.x * rounds + round) * (blockDim.x / 2) + slot;
    if (produces) {
      if (round % 2 == 0) __nanosleep(1000 * (team + 1));
      slots[slot] = in[index];
      arriveAt(full, 2 * side);
      waitAt(empty, 2 * side);
    } else {
      waitAt(full, 2 * side);
      if (round % 2 == 0) __nanosleep(1000 * (team + 1));
      out[index] = slots[slot];
      arriveAt(empty, 2 * side);
    }
  }
}

// Holds its stores back until the dependent grid has started, or for some milliseconds: an early
// start is allowed but not promised.
KERNEL k_prerequisite(const uint32_t* in, uint32_t signals, const volatile uint32_t* started,
                      uint32_t* overlapped, uint32_t* handover) {
  if (signals) asm volatile("griddepcontrol.launch_dependents;");
  for (int poll = 0; poll < 2000 && *started == 0; ++poll) __nanosleep(1000);
  if (threadInGrid() == 0) *overlapped = *started;
  __nanosleep(50'000);
  handover[threadInGrid()] = in[threadInGrid()];
}

KERNEL k_dependent(volatile uint32_t* started, const volatile uint32_t* handover, uint32_t* out) {
  if (threadInGrid() == 0) *started = 1;
  asm volatile("griddepcontrol.wait;" ::: "memory");
  out[threadInGrid()] = handover[gridDim.x * blockDim.x - 1 - threadInGrid()];
}

// A barrier over the grid, which completes only if all its blocks are resident at once. A block
// that gives up writes nothing.
KERNEL k_grid_barrier(const uint32_t* in, uint32_t* arrived, uint32_t* handover, uint32_t* out) {
  handover[threadInGrid()] = in[threadInGrid()];
  __syncthreads();
  uint32_t seen = 0;
  if (threadIdx.x == 0) {
    asm volatile("red.release.gpu.add.u32 [%0], 1;" : : "l"(arrived) : "memory");
    for (Deadline deadline; seen < gridDim.x && !deadline.passed();) {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(arrived) : "memory");
    }
  }
  if (__syncthreads_or(seen == gridDim.x)) {
    out[threadInGrid()] = handover[gridDim.x * blockDim.x - 1 - threadInGrid()];
  }
}
