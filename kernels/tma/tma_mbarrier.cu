// mbarriers by themselves: phases, arrival counts and transaction counts.
#include "async.cuh"

namespace {

__device__ uint32_t hasCompleted(Mbarrier barrier, uint32_t parity) {
  uint32_t done;
  asm volatile(
      "{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2;"
      "selp.u32 %0, 1, 0, p; }"
      : "=r"(done)
      : "r"(barrier.address), "r"(parity)
      : "memory");
  return done;
}

__device__ void take(Mbarrier barrier, MbarrierStep step) {
#define STEP(text) asm volatile(text ::"r"(barrier.address), "r"(step.count) : "memory")
  switch (step.kind) {
    case MbarrierStep::kArrive: barrier.arrive(step.count); break;
    case MbarrierStep::kArriveDrop:
      if (kOmit) return barrier.arrive(step.count);
      STEP("mbarrier.arrive_drop.shared::cta.b64 _, [%0], %1;");
      break;
    case MbarrierStep::kArriveExpect: barrier.arriveExpecting(kOmit ? 0 : step.count); break;
    case MbarrierStep::kExpect:
      if (!kOmit) STEP("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;");
      break;
    case MbarrierStep::kComplete:
      if (!kOmit) STEP("mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%0], %1;");
      break;
  }
}

}  // namespace

// One thread takes the steps, and after each asks whether a phase of either parity has completed.
KERNEL k_mbarrier_steps(uint32_t arrivals, const MbarrierStep* steps, uint32_t count,
                        uint32_t* completed) {
  const Mbarrier barrier;
  barrier.init(arrivals);
  for (uint32_t i = 0; i < count; ++i) {
    take(barrier, steps[i]);
    completed[2 * i] = hasCompleted(barrier, 0);
    completed[2 * i + 1] = hasCompleted(barrier, 1);
  }
}

// In each phase a thread posts a word and reads that of its mirror image. The first warp is always
// late, so the last reads poison unless the mbarrier holds it.
KERNEL k_mbarrier_phases(const uint32_t* in, uint32_t* out, uint32_t* completed, uint32_t phases) {
  const Mbarrier barrier;
  window::poison();
  if (isLeader()) barrier.init(threadsInBlock());
  __syncthreads();

  const Deadline deadline;
  bool succeeded = true;
  for (uint32_t phase = 0; phase < phases && succeeded; ++phase) {
    const uint32_t base = phase * threadsInBlock();
    volatile uint32_t* const posted = window::words() + base;
    if (threadInBlock() < 32) {
      for (const int64_t start = clock64(); clock64() - start < 50'000;) continue;
    }
    posted[threadInBlock()] = in[base + threadInBlock()];
    if (!kOmit) {
      barrier.arrive();
      succeeded = barrier.wait(phase % 2, deadline);
    }
    out[base + threadInBlock()] = posted[threadsInBlock() - 1 - threadInBlock()];
  }
  reportWait(succeeded, completed);
}
