// Times a load that fills every block of a cluster: by multicast, or with PLAIN by a load of each
// block's own. The two are built apart, so that the plain one imports no driver routine.
#include "tma_multicast.cuh"

namespace {

// Repeats the load, and sums each block's time from the start of a round to its data's arrival.
template <class Issue>
__device__ void timeLoads(const BlockCopy* copies, uint32_t* windows, uint32_t* completed,
                          uint32_t rounds, volatile uint32_t* hasGivenUp, uint64_t* nanoseconds,
                          Issue issue) {
  const BlockCopy copy = copies[blockInGrid()];
  if (isLeader()) Mbarrier().init(1);
  bool arrived = true;
  uint64_t total = 0;
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
    // Every thread has seen the last phase end before the next begins.
    syncCluster();
    if (*hasGivenUp) break;
    window::poison();
    if (isLeader()) Mbarrier().arriveExpecting(kOmit ? 0 : copy.incomingBytes);
    fenceAsyncProxy();
    syncCluster();

    const uint64_t start = Deadline::now();
    if (!kOmit && isLeader() && copy.bytes != 0) issue(copy);
    awaitSenders();
    arrived = Mbarrier().wait<Scope::kCluster>(round % 2);
    total += Deadline::now() - start;
    if (!arrived) *hasGivenUp = 1;
  }
  if (isLeader()) nanoseconds[blockInGrid()] = total;
  reportWait(arrived, completed);
  window::copyOut(windows);
  syncCluster();
}

}  // namespace

KERNEL k_time_bulk(const uint8_t* memory, const BlockCopy* copies, uint32_t* windows,
                   uint32_t* completed, uint32_t rounds, uint32_t* hasGivenUp,
                   uint64_t* nanoseconds) {
  timeLoads(copies, windows, completed, rounds, hasGivenUp, nanoseconds,
            [=](const BlockCopy& copy) {
#ifdef PLAIN
              asm volatile("cp.async.bulk.shared::cta.global" COUNTED
                           " [%0], [%1], %2, [%3];" ::"r"(window::address(copy.offset)),
                           "l"(globalAddress(memory + copy.corner[0])), "r"(copy.bytes),
                           "r"(Mbarrier().address)
                           : "memory");
#else
    multicastBulk(memory, copy);
#endif
            });
}

KERNEL k_time_tensor(MAP_PARAMETER map, const BlockCopy* copies, uint32_t* windows,
                     uint32_t* completed, uint32_t rounds, uint32_t* hasGivenUp,
                     uint64_t* nanoseconds) {
  timeLoads(copies, windows, completed, rounds, hasGivenUp, nanoseconds,
            [&](const BlockCopy& copy) {
#ifdef PLAIN
              loadTensor(&map, copy);
#else
    multicastTensor(&map, copy);
#endif
            });
}
