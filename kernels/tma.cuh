// The frame of every TMA kernel. Only the copy instruction differs between them.
#pragma once

#include "async.cuh"

struct alignas(128) TensorMap {
  uint64_t opaque[16];
};

#define MAP_PARAMETER const __grid_constant__ TensorMap
#define COUNTED ".mbarrier::complete_tx::bytes"

// Poisons the window, lets one thread `issue` the block's copy, and gives the host what arrived.
template <Scope kScope, bool kSkipped = kOmit, class Issue>
__device__ void runLoad(const BlockCopy* copies, uint32_t* windows, uint32_t* completed,
                        Issue issue) {
  const BlockCopy copy = copies[blockInGrid()];
  window::poison();
  beginReceiving<kScope>(kSkipped ? 0 : copy.incomingBytes);
  if (!kSkipped && isLeader() && copy.bytes != 0) issue(copy);
  if constexpr (kScope == Scope::kCluster) awaitSenders();
  finishReceiving<kScope>(windows, completed);
}

// Fills the window, lets one thread `issue` the block's copy, and waits for its writes.
template <class Issue>
__device__ void runStore(const BlockCopy* copies, const uint32_t* windows, Issue issue) {
  window::fill(windows);
  fenceAsyncProxy();
  __syncthreads();
  if (isLeader()) {
    if (!kOmit) issue(copies[blockInGrid()]);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
}

// A tensor instruction for the copy's rank: `name`, the rank, `middle`, the map with its
// coordinates, and `tail`. The operands in `...` are %6 and up.
#define TENSOR_INSTRUCTION(map, copy, name, middle, tail, ...)                       \
  switch (copy.rank) {                                                               \
    TENSOR_RANK(1, "%0", map, copy, name, middle, tail, __VA_ARGS__)                 \
    TENSOR_RANK(2, "%0, %1", map, copy, name, middle, tail, __VA_ARGS__)             \
    TENSOR_RANK(3, "%0, %1, %2", map, copy, name, middle, tail, __VA_ARGS__)         \
    TENSOR_RANK(4, "%0, %1, %2, %3", map, copy, name, middle, tail, __VA_ARGS__)     \
    TENSOR_RANK(5, "%0, %1, %2, %3, %4", map, copy, name, middle, tail, __VA_ARGS__) \
  }

#define TENSOR_RANK(rank, coordinates, map, copy, name, middle, tail, ...)                        \
  case rank:                                                                                      \
    asm volatile(name "." #rank "d" middle " [%5, {" coordinates "}]" tail ::"r"(copy.corner[0]), \
                 "r"(copy.corner[1]), "r"(copy.corner[2]), "r"(copy.corner[3]),                   \
                 "r"(copy.corner[4]), "l"(map), __VA_ARGS__                                       \
                 : "memory");                                                                     \
    break;

__device__ inline void loadTensor(const TensorMap* map, const BlockCopy& copy) {
  TENSOR_INSTRUCTION(map, copy, "cp.async.bulk.tensor", ".shared::cta.global.tile" COUNTED " [%6],",
                     ", [%7];", "r"(window::address(copy.offset)), "r"(Mbarrier().address));
}

// A map in global memory may be cached from an earlier use of its address.
__device__ inline void acquireMap(const TensorMap* map) {
  asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(map) : "memory");
}

__device__ inline uint64_t globalAddress(const void* pointer) {
  return __cvta_generic_to_global(pointer);
}
