// The same step, by way of each kind of launch. A kernel whose launch has lost its attribute on the
// way through a graph writes nothing.
#include "graph_args.h"
#include "tma.cuh"

using graph::kThreads;
using graph::Step;

namespace {

__device__ void beLate(const Step& step) {
  const uint64_t start = Deadline::now() + 1000ul * step.lateMicroseconds;
  while (Deadline::now() < start) __nanosleep(1000);
}

__device__ uint32_t input(const Step& step, uint32_t index) {
  return reinterpret_cast<const volatile uint32_t*>(step.in)[index];
}

__device__ void finish(const Step& step, uint32_t neighbours) {
  if (kOmit) return;
  reinterpret_cast<uint32_t*>(step.out)[threadInGrid()] = neighbours * graph::kFactor + step.key;
}

__device__ void takeStep(const Step& step) {
  beLate(step);
  finish(step, input(step, threadInGrid() ^ kThreads));
}

}  // namespace

KERNEL k_step(Step step) { takeStep(step); }

// Goes through the end of a block's shared memory, whose size the launch must have kept.
KERNEL k_step_shared(Step step, uint32_t sharedBytes) {
  if (READ_SPECIAL_REGISTER(dynamic_smem_size) != sharedBytes) return;
  beLate(step);
  volatile uint32_t& slot = dynamicShared[sharedBytes / 4 - 1 - threadIdx.x];
  slot = input(step, threadInGrid() ^ kThreads);
  finish(step, slot);
}

KERNEL k_step_cluster(Step step) {
  __shared__ uint32_t words[kThreads];
  if (clusterSize() != 2) return;
  beLate(step);
  words[threadIdx.x] = input(step, threadInGrid());
  syncCluster();
  uint32_t neighbours;
  asm volatile("ld.shared::cluster.u32 %0, [%1];"
               : "=r"(neighbours)
               : "r"(inBlock(sharedAddress(&words[threadIdx.x]), clusterRank() ^ 1))
               : "memory");
  syncCluster();
  finish(step, neighbours);
}

// The input is the map's, in rows of a block each.
KERNEL k_step_tma(Step step, MAP_PARAMETER map) {
  beLate(step);
  window::poison();
  beginReceiving<Scope::kBlock>(4 * kThreads);
  if (isLeader()) loadTensor(&map, {.corner = {0, static_cast<int>(blockIdx.x ^ 1)}, .rank = 2});
  if (Mbarrier().wait(0)) finish(step, window::words()[threadIdx.x]);
}

// `work` is a count of arrivals, which starts at 0, and then a word for each thread.
KERNEL k_step_cooperative(Step step, volatile uint32_t* work) {
  // This is how grid_group::is_valid() of cooperative_groups.h knows such a launch.
  if ((READ_SPECIAL_REGISTER(envreg1) | READ_SPECIAL_REGISTER(envreg2)) == 0) return;
  beLate(step);
  work[1 + threadInGrid()] = input(step, threadInGrid());
  __threadfence();
  __syncthreads();
  if (isLeader()) {
    atomicAdd(const_cast<uint32_t*>(work), 1);
    for (const Deadline deadline; *work < gridDim.x && !deadline.passed();) {
    }
    __threadfence();
  }
  if (__syncthreads_or(isLeader() && *work == gridDim.x)) {
    finish(step, work[1 + (threadInGrid() ^ kThreads)]);
  }
}

KERNEL k_step_signalling(Step step) {
  asm volatile("griddepcontrol.launch_dependents;");
  takeStep(step);
}

// The twin waits only after its step. Without any wait it could end before the grid before it.
KERNEL k_step_dependent(Step step, uint32_t waits) {
  if (waits) asm volatile("griddepcontrol.wait;" ::: "memory");
  takeStep(step);
  if (!waits) asm volatile("griddepcontrol.wait;" ::: "memory");
}
