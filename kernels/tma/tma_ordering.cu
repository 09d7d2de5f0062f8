// What orders bulk copies with ordinary accesses. Each kernel is one warp a block, which passes
// chunks from `in` to `out`. With `ordered` 0 it is the twin, which lacks one fence or wait.
#include "tma.cuh"

namespace {

// The chunk that a block passes on in one round.
struct Chunk {
  __device__ Chunk(uint32_t round, uint32_t rounds)
      : first((blockInGrid() * rounds + round) * count) {}

  // The end of a chunk is the last that a copy reaches, so the warp starts there. A lane's words
  // are a line apart, which makes each access slow: it has 32 lines, and all of one bank.
  template <class Visit>
  __device__ void forEachWord(Visit visit) const {
#pragma unroll 8
    for (uint32_t turn = 0; turn < count / 32; ++turn) {
      visit(count - 1 - (turn / 32 * 32 + threadIdx.x) * 32 - turn % 32);
    }
  }

  const uint32_t count = window::bytes() / 4;
  const uint32_t first;
};

__device__ void startStore(uint32_t* to) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::
          "l"(globalAddress(to)),
      "r"(window::address(0)), "r"(window::bytes())
      : "memory");
}

__device__ void awaitStores() { asm volatile("cp.async.bulk.wait_group 0;" ::: "memory"); }

__device__ void startLoad(const uint32_t* from) {
  Mbarrier().arriveExpecting(window::bytes());
  asm volatile("cp.async.bulk.shared::cta.global" COUNTED
               " [%0], [%1], %2, [%3];" ::"r"(window::address(0)),
               "l"(globalAddress(from)), "r"(window::bytes()), "r"(Mbarrier().address)
               : "memory");
}

// Gives the whole warp's answer, so that all lanes leave together.
__device__ bool awaitLoad(uint32_t round) { return __all_sync(~0u, Mbarrier().wait(round % 2)); }

__device__ void handToCopies(bool fences = true) {
  if (fences) fenceAsyncProxy();
  __syncwarp();
}

__device__ void prepare() {
  window::poison();
  if (isLeader()) Mbarrier().init(1);
  handToCopies();
}

}  // namespace

#define PARAMETERS \
  const uint32_t *in, uint32_t *between, uint32_t *out, uint32_t rounds, uint32_t ordered

// fence.proxy.async stands between stores to shared memory and a copy that reads them.
KERNEL k_shared_fence(PARAMETERS) {
  prepare();
  for (uint32_t round = 0; round < rounds; ++round) {
    const Chunk chunk(round, rounds);
    chunk.forEachWord([&](uint32_t i) { window::words()[i] = in[chunk.first + i]; });
    handToCopies(ordered);
    if (isLeader()) {
      startStore(out + chunk.first);
      awaitStores();
    }
    __syncwarp();
  }
}

// The same, between stores to global memory and a copy that reads them.
KERNEL k_global_fence(PARAMETERS) {
  prepare();
  for (uint32_t round = 0; round < rounds; ++round) {
    const Chunk chunk(round, rounds);
    chunk.forEachWord([&](uint32_t i) { between[chunk.first + i] = in[chunk.first + i]; });
    handToCopies(ordered);
    if (isLeader()) startLoad(between + chunk.first);
    if (!awaitLoad(round)) return;
    chunk.forEachWord([&](uint32_t i) { out[chunk.first + i] = window::words()[i]; });
    handToCopies();
  }
}

// wait_group stands between a copy to global memory and loads of it. The twin waits only until the
// copy has read its source.
KERNEL k_wait_group(PARAMETERS) {
  prepare();
  for (uint32_t round = 0; round < rounds; ++round) {
    const Chunk chunk(round, rounds);
    chunk.forEachWord([&](uint32_t i) { window::words()[i] = in[chunk.first + i]; });
    // Brings the old words into the first-level cache.
    chunk.forEachWord([&](uint32_t i) { out[chunk.first + i] = between[chunk.first + i]; });
    handToCopies();
    if (isLeader()) {
      startStore(between + chunk.first);
      if (ordered) {
        awaitStores();
      } else {
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
      }
    }
    __syncwarp();
    chunk.forEachWord([&](uint32_t i) { out[chunk.first + i] = between[chunk.first + i]; });
  }
  if (isLeader()) awaitStores();
}

// An mbarrier stands between a copy to shared memory and loads of it. The twin waits afterwards.
KERNEL k_mbarrier_wait(PARAMETERS) {
  prepare();
  for (uint32_t round = 0; round < rounds; ++round) {
    const Chunk chunk(round, rounds);
    if (isLeader()) startLoad(in + chunk.first);
    if (ordered && !awaitLoad(round)) return;
    chunk.forEachWord([&](uint32_t i) { out[chunk.first + i] = window::words()[i]; });
    if (!ordered && !awaitLoad(round)) return;
    handToCopies();
  }
}
