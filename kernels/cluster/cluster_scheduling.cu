// What a cluster is without its shared memory: registers, the barrier, and running together.
#include "async.cuh"

namespace {

__device__ uint64_t nanoseconds() {
  uint64_t time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

template <class Condition>
__device__ void pauseUntil(uint64_t limitNanoseconds, Condition condition) {
  const uint64_t end = nanoseconds() + limitNanoseconds;
  while (!condition() && nanoseconds() < end) __nanosleep(1000);
}

__device__ void pause(uint64_t duration) {
  pauseUntil(duration, [] { return false; });
}

__device__ void writeRegisters(uint32_t* out) {
  if (kOmit) return;
  uint32_t isExplicit;
  asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }"
      : "=r"(isExplicit));
#define XYZ(name) \
  READ_SPECIAL_REGISTER(name.x), READ_SPECIAL_REGISTER(name.y), READ_SPECIAL_REGISTER(name.z)
  const uint32_t values[] = {XYZ(clusterid),      XYZ(nclusterid), XYZ(cluster_ctaid),
                             XYZ(cluster_nctaid), clusterRank(),   clusterSize(),
                             isExplicit};
  out += threadInGrid() * (sizeof values / 4);
  for (const uint32_t value : values) *out++ = value;
}

// In each round every thread posts a word and then sums those of its twins in the whole cluster.
// One block is always late, so the others read poison unless the barrier holds them.
template <class Barrier>
__device__ void sumInRounds(const uint32_t* in, uint32_t* posted, uint32_t* sums, uint32_t rounds,
                            Barrier barrier) {
  const uint32_t threads = gridDim.x * threadsInBlock();
  const uint32_t firstTwin = threadInGrid() - clusterRank() * threadsInBlock();
  const bool late = clusterRank() == clusterInGrid() % clusterSize();
#pragma unroll 1
  for (uint32_t base = 0; base < rounds * threads; base += threads) {
    if (late) pause(50'000);
    posted[base + threadInGrid()] = in[base + threadInGrid()];
    if (!kOmit) barrier();
    uint32_t sum = 0;
#pragma unroll 1
    for (uint32_t rank = 0; rank < clusterSize(); ++rank) {
      sum += posted[base + firstTwin + rank * threadsInBlock()];
    }
    sums[base + threadInGrid()] = sum;
  }
}

}  // namespace

KERNEL k_cluster_registers(uint32_t* out) { writeRegisters(out); }

KERNEL __cluster_dims__(2, 2, 1) k_cluster_registers_2x2(uint32_t* out) { writeRegisters(out); }

KERNEL k_cluster_barrier_aligned(const uint32_t* in, uint32_t* posted, uint32_t* sums,
                                 uint32_t rounds) {
  sumInRounds(in, posted, sums, rounds, [] {
    __syncwarp();
    asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  });
}

KERNEL k_cluster_barrier_divergent(const uint32_t* in, uint32_t* posted, uint32_t* sums,
                                   uint32_t rounds) {
  sumInRounds(in, posted, sums, rounds, [] {
    if (threadInBlock() % 3 == 0) pause(2'000);
    asm volatile("barrier.cluster.arrive.release;" ::: "memory");
    if (threadInBlock() % 3 == 1) pause(2'000);
    asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
  });
}

KERNEL k_cluster_barrier_relaxed(const uint32_t* in, uint32_t* posted, uint32_t* sums,
                                 uint32_t rounds) {
  sumInRounds(in, posted, sums, rounds, [] {
    asm volatile("fence.acq_rel.cluster; barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::
                     : "memory");
  });
}

struct Census {
  uint32_t blocks;
  uint32_t begunClusters;
  uint32_t wholeClusters;
  uint32_t taken;
};

// Holds every block that starts until the first has counted the clusters that are there whole and
// in part. The grid is too large for the GPU, so a cluster that began without room for all of its
// blocks stays in part. `promised` is how many clusters to wait for.
KERNEL k_cluster_census(Census* census, uint32_t* blocksOfCluster, uint32_t promised,
                        uint32_t* wholeAndPartial) {
  if (isLeader()) {
    const volatile Census& seen = *census;
    const uint32_t before = atomicAdd(&blocksOfCluster[clusterInGrid()], 1);
    if (before == 0) atomicAdd(&census->begunClusters, 1);
    if (before == clusterSize() - 1) atomicAdd(&census->wholeClusters, 1);

    if (atomicAdd(&census->blocks, 1) == 0) {
      pauseUntil(200'000'000, [&] { return seen.wholeClusters >= promised; });
      pause(1'000'000);
      // The counts that end the wait are the ones reported: another cluster may be just starting.
      pauseUntil(1'000'000'000, [&] {
        const uint32_t whole = seen.wholeClusters;
        const uint32_t partial = seen.begunClusters - whole;
        wholeAndPartial[0] = whole;
        wholeAndPartial[1] = partial;
        return whole != 0 && partial == 0;
      });
      __threadfence();
      atomicExch(&census->taken, 1);
    }
    pauseUntil(2'000'000'000, [&] { return seen.taken != 0; });
  }
  __syncthreads();
}
