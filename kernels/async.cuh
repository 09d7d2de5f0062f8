// Shared memory, mbarriers and clusters, as the cluster, tma and tcgen05 kernels use them.
#pragma once

#include "async_args.h"
#include "common.cuh"

using namespace gb10;

extern __shared__ __align__(1024) uint32_t dynamicShared[];

__device__ inline bool isLeader() { return threadInBlock() == 0; }

// Orders ordinary accesses before those of the copy engine and the tensor cores.
__device__ inline void fenceAsyncProxy() { asm volatile("fence.proxy.async;" ::: "memory"); }

// For a grid of one dimension.
__device__ inline uint32_t clusterInGrid() { return READ_SPECIAL_REGISTER(clusterid.x); }
__device__ inline uint32_t clusterRank() { return READ_SPECIAL_REGISTER(cluster_ctarank); }
__device__ inline uint32_t clusterSize() { return READ_SPECIAL_REGISTER(cluster_nctarank); }

__device__ inline void syncCluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// Holds the receivers back until every copy is on its way. On sm_12x a load into shared::cluster is
// a call into the driver, which may be slow, and must not use up their wait. It orders no memory.
__device__ inline void awaitSenders() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

// The same place in the shared memory of another block of the cluster.
__device__ inline uint32_t inBlock(uint32_t address, uint32_t rank) {
  uint32_t mapped;
  asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address), "r"(rank));
  return mapped;
}

// Who works together. Kernels that test no cluster feature use no cluster instruction.
enum class Scope { kBlock, kCluster };

template <Scope kScope>
__device__ void syncAll() {
  if constexpr (kScope == Scope::kCluster) {
    syncCluster();
  } else {
    __syncthreads();
  }
}

// The dynamic shared memory after the control bytes. The host checks all of it, so a stray write
// shows. In global memory the blocks' windows follow each other.
namespace window {

__device__ inline uint32_t* words() { return dynamicShared + kControlBytes / 4; }
__device__ inline uint32_t address(uint32_t offset) { return sharedAddress(words()) + offset; }
__device__ inline uint32_t bytes() {
  return READ_SPECIAL_REGISTER(dynamic_smem_size) - kControlBytes;
}

template <class Visit>
__device__ void forEachWord(Visit visit) {
  const uint32_t count = bytes() / 4;
#pragma unroll 1
  for (uint32_t i = threadInBlock(); i < count; i += threadsInBlock()) {
    visit(words()[i], blockInGrid() * count + i);
  }
}

__device__ inline void poison() {
  forEachWord([](uint32_t& word, uint32_t) { word = kPoison; });
}

__device__ inline void fill(const uint32_t* windows) {
  forEachWord([=](uint32_t& word, uint32_t place) { word = windows[place]; });
}

__device__ inline void copyOut(uint32_t* windows) {
  forEachWord([=](uint32_t& word, uint32_t place) { windows[place] = word; });
}

}  // namespace window

// One of the mbarriers at the start of the control bytes.
struct Mbarrier {
  __device__ explicit Mbarrier(uint32_t index = 0)
      : address(sharedAddress(dynamicShared) + 8 * index) {}

  __device__ void init(uint32_t arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals)
                 : "memory");
  }

  __device__ void arrive(uint32_t count = 1) const {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(count)
                 : "memory");
  }

  __device__ void arriveExpecting(uint32_t bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                 : "memory");
  }

  template <Scope kScope = Scope::kBlock>
  __device__ bool tryWait(uint32_t parity) const {
    uint32_t done;
#define TRY_WAIT(scope)                                                  \
  asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.acquire." scope \
               ".shared::cta.b64 "                                       \
               "p, [%1], %2; selp.u32 %0, 1, 0, p; }"                    \
               : "=r"(done)                                              \
               : "r"(address), "r"(parity)                               \
               : "memory")
    if constexpr (kScope == Scope::kCluster) {
      TRY_WAIT("cluster");
    } else {
      TRY_WAIT("cta");
    }
#undef TRY_WAIT
    return done;
  }

  // Whether the phase completed in time. The last try follows the deadline, so that a block that
  // was merely paused does not give up.
  template <Scope kScope = Scope::kBlock>
  __device__ bool wait(uint32_t parity, const Deadline& deadline = {}) const {
    for (;;) {
      const bool late = deadline.passed();
      if (tryWait<kScope>(parity)) return true;
      if (late) return false;
    }
  }

  uint32_t address;
};

// Tells the host whether every thread's wait succeeded. It is a block barrier too.
__device__ inline void reportWait(bool succeeded, uint32_t* completed) {
  const bool all = __syncthreads_and(succeeded);
  if (isLeader()) completed[blockInGrid()] = all;
}

// Makes the window, which the block has just written, ready to receive `bytes` asynchronously.
template <Scope kScope>
__device__ void beginReceiving(uint32_t bytes) {
  if (isLeader()) {
    Mbarrier().init(1);
    Mbarrier().arriveExpecting(bytes);
  }
  fenceAsyncProxy();
  syncAll<kScope>();
}

// Only the mbarrier stands between the copies and the reading of the window. No block leaves while
// another may still use its shared memory.
template <Scope kScope>
__device__ void finishReceiving(uint32_t* windows, uint32_t* completed) {
  reportWait(Mbarrier().wait<kScope>(0), completed);
  window::copyOut(windows);
  syncAll<kScope>();
}

__device__ inline bool is(Reduction reduction, ReduceOp op, ElementType type) {
  return reduction.op == op && reduction.type == type;
}

// The reductions of 32 bits that every reducing instruction has.
#define FOR_WORD_REDUCTIONS(APPLY) \
  APPLY(kAdd, kU32, "add.u32")     \
  APPLY(kAdd, kS32, "add.s32")     \
  APPLY(kMin, kU32, "min.u32")     \
  APPLY(kMin, kS32, "min.s32")     \
  APPLY(kMax, kU32, "max.u32")     \
  APPLY(kMax, kS32, "max.s32")     \
  APPLY(kInc, kU32, "inc.u32")     \
  APPLY(kDec, kU32, "dec.u32")     \
  APPLY(kAnd, kU32, "and.b32")     \
  APPLY(kOr, kU32, "or.b32")       \
  APPLY(kXor, kU32, "xor.b32")
