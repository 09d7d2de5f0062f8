// Work stealing: a running cluster cancels ones that have not started, and does their work.
// MULTICAST sends the response to every block of a cluster. IN_SOFTWARE replaces the two
// instructions by atomics, so that a GPU without them can run the protocol and its check.
#include "async.cuh"

namespace {

#ifdef MULTICAST
constexpr Scope kScope = Scope::kCluster;
#define TO_ALL ".multicast::cluster::all"
#else
constexpr Scope kScope = Scope::kBlock;
#define TO_ALL ""
#endif

constexpr uint32_t kResponseBytes = 16;

__device__ uint32_t numberOf(uint3 block) {
  return block.x + gridDim.x * (block.y + gridDim.y * block.z);
}

#ifndef IN_SOFTWARE

__device__ bool wasLaunched(uint32_t*) { return true; }

__device__ void tryCancel(uint32_t*) {
  asm volatile(
      "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes" TO_ALL
      ".b128 [%0], [%1];" ::"r"(window::address(0)),
      "r"(Mbarrier().address)
      : "memory");
}

// Gives the first block of the cancelled cluster, if there is one.
__device__ bool readResponse(uint3& first) {
  uint32_t cancelled;
  asm volatile(
      "{ .reg .b128 response; .reg .pred p;"
      "ld.shared.b128 response, [%4];"
      "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, response;"
      "selp.u32 %0, 1, 0, p;"
      "@p clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 {%1, %2, %3, _}, response;"
      "}"
      : "=r"(cancelled), "+r"(first.x), "+r"(first.y), "+r"(first.z)
      : "r"(window::address(0))
      : "memory");
  return cancelled;
}

#else

// claims[0] counts the requests. Then comes a flag for each block: the first block of a cluster is
// claimed either by itself when it starts, or by the request that cancels it.
__device__ bool claim(uint32_t* claims, uint3 first) {
  return atomicExch(&claims[1 + numberOf(first)], 1) == 0;
}

__device__ bool wasLaunched(uint32_t* claims) {
  uint32_t* const answer = window::words() + kResponseBytes / 4;
  if (isLeader() && clusterRank() == 0) *answer = claim(claims, blockIdx);
  syncCluster();
  uint32_t launched;
  asm volatile("ld.shared::cluster.u32 %0, [%1];"
               : "=r"(launched)
               : "r"(inBlock(sharedAddress(answer), 0))
               : "memory");
  syncCluster();
  return launched;
}

__device__ void tryCancel(uint32_t* claims) {
  const dim3 shape = __clusterDim();
  const dim3 grid = __clusterGridDimInClusters();
  const uint32_t clusters = grid.x * grid.y * grid.z;
  const uint32_t victim = clusters - 1 - atomicAdd(claims, 1);
  const uint3 first = {victim % grid.x * shape.x, victim / grid.x % grid.y * shape.y,
                       victim / grid.x / grid.y * shape.z};
  const uint32_t cancelled = victim < clusters && claim(claims, first);
  for (uint32_t rank = 0; rank < clusterSize(); ++rank) {
    asm volatile(
        "st.shared::cluster.v4.u32 [%0], {%2, %3, %4, %5};"
        "fence.acq_rel.cluster;"
        "mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%1], 16;" ::"r"(
            inBlock(window::address(0), rank)),
        "r"(inBlock(Mbarrier().address, rank)), "r"(first.x), "r"(first.y), "r"(first.z),
        "r"(cancelled)
        : "memory");
  }
}

__device__ bool readResponse(uint3& first) {
  const uint32_t* const response = window::words();
  first = {response[0], response[1], response[2]};
  return response[3];
}

#endif

}  // namespace

// Every thread adds one to `visits` of each block whose work it does, and `workers` gets the block
// that did it. `mishaps` counts responses that never came or named no block. After the first,
// nobody asks or waits any more, or each wave of blocks would sit out a deadline of its own.
KERNEL k_launch_control(uint32_t* visits, uint32_t* workers, uint32_t* mishaps, uint32_t* claims) {
  if (!wasLaunched(claims)) return;
  const auto abandoned = [=] { return *static_cast<volatile uint32_t*>(mishaps) != 0; };
  const dim3 place = __clusterRelativeBlockIdx();
  const Mbarrier barrier;
  window::poison();
  if (isLeader()) barrier.init(1);

  uint3 block = blockIdx;
  for (uint32_t round = 0; round < gridDim.x * gridDim.y * gridDim.z; ++round) {
    atomicAdd(&visits[numberOf(block)], 1);
    if (isLeader()) workers[numberOf(block)] = blockInGrid();
    if (kOmit) break;

    if (isLeader()) barrier.arriveExpecting(kResponseBytes);
    // Every block is ready for the next response, and has read the last, before it is asked for.
    fenceAsyncProxy();
    syncAll<kScope>();
    if (isLeader() && clusterRank() == 0 && !abandoned()) tryCancel(claims);

    bool answered = false;
    for (Deadline deadline; !answered && !deadline.passed() && !abandoned();) {
      answered = barrier.tryWait<Scope::kCluster>(round % 2);
    }
    if (!__syncthreads_and(answered || barrier.tryWait<Scope::kCluster>(round % 2))) {
      if (isLeader()) atomicAdd(mishaps, 1);
      break;
    }
    // The ISA forbids another request after one that failed.
    uint3 first = {};
    if (!readResponse(first)) break;
    block = {first.x + place.x, first.y + place.y, first.z + place.z};
    if (block.x >= gridDim.x || block.y >= gridDim.y || block.z >= gridDim.z) {
      if (isLeader()) atomicAdd(mishaps, 1);
      break;
    }
  }
  // A multicast response is undefined once a block of the cluster has exited.
  syncAll<kScope>();
}
