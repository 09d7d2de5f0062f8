// Litmus tests of https://docs.nvidia.com/cuda/parallel-thread-execution/#memory-consistency-model
// The host describes a test and its stress, so a test and its weakened twins run the same code.
#include "common.cuh"
#include "litmus_args.h"

using namespace gb10::litmus;

// Each instruction is predicated, since a jump would set a role's two accesses far apart.
#define ONLY_FOR(name, instruction)                                                \
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %3, %4; @p " instruction "; }"      \
               : "+r"(found)                                                       \
               : "l"(word), "r"(value), "r"(unsigned(op)), "n"(unsigned(Op::name)) \
               : "memory");

#define SCOPE(Name, scope)                                                                       \
  struct Name {                                                                                  \
    __device__ static uint32_t perform(Op op, uint32_t* word, uint32_t value = 0) {              \
      uint32_t found = 0;                                                                        \
      ONLY_FOR(kStoreWeak, "st.weak.global.u32 [%1], %2")                                        \
      ONLY_FOR(kStore, "st.relaxed." scope ".global.u32 [%1], %2")                               \
      ONLY_FOR(kStoreRelease, "st.release." scope ".global.u32 [%1], %2")                        \
      ONLY_FOR(kReduce, "red.relaxed." scope ".global.max.u32 [%1], %2")                         \
      ONLY_FOR(kReduceRelease, "red.release." scope ".global.max.u32 [%1], %2")                  \
      ONLY_FOR(kLoadWeak, "ld.weak.global.u32 %0, [%1]")                                         \
      ONLY_FOR(kLoad, "ld.relaxed." scope ".global.u32 %0, [%1]")                                \
      ONLY_FOR(kLoadAcquire, "ld.acquire." scope ".global.u32 %0, [%1]")                         \
      ONLY_FOR(kAtomic, "atom.relaxed." scope ".global.or.b32 %0, [%1], 0")                      \
      ONLY_FOR(kAtomicAcquire, "atom.acquire." scope ".global.or.b32 %0, [%1], 0")               \
      return found;                                                                              \
    }                                                                                            \
    __device__ static void fence(Fence kind) {                                                   \
      if (kind == Fence::kSequential) asm volatile("fence.sc." scope ";" ::: "memory");          \
      if (kind == Fence::kAcquireRelease) asm volatile("fence.acq_rel." scope ";" ::: "memory"); \
    }                                                                                            \
  };

SCOPE(Cta, "cta")
SCOPE(Cluster, "cluster")
SCOPE(Gpu, "gpu")
SCOPE(Sys, "sys")

namespace {

struct Loaded {
  uint32_t first;
  uint32_t second;
};

// Nothing here but the role's own ordering waits for the first load. A choice of instruction at run
// time would, so the usual ones are spelt out.
template <class Scope, Op kFirst>
__device__ Loaded playWithoutPause(const Role& role, uint32_t* first, uint32_t* second) {
  const auto playWith = [&](Op secondOp) -> Loaded {
    const uint32_t found = Scope::perform(kFirst, first);
    Scope::fence(role.fence);
    return {found, Scope::perform(secondOp, second, role.second.value)};
  };
  return role.second.op == Op::kLoad ? playWith(Op::kLoad) : playWith(role.second.op);
}

template <class Scope>
__device__ Loaded play(const Role& role, uint32_t* first, uint32_t* second, uint32_t patience) {
  if (patience == 0 && role.first.op == Op::kLoad)
    return playWithoutPause<Scope, Op::kLoad>(role, first, second);
  if (patience == 0 && role.first.op == Op::kLoadAcquire)
    return playWithoutPause<Scope, Op::kLoadAcquire>(role, first, second);
  uint32_t found;
#pragma unroll 1
  do {
    found = Scope::perform(role.first.op, first, role.first.value);
  } while (role.first.reads() && found == 0 && patience-- > 0);
  Scope::fence(role.fence);
  return {found, Scope::perform(role.second.op, second, role.second.value)};
}

__device__ uint32_t* wordsAt(uint64_t address) { return reinterpret_cast<uint32_t*>(address); }

__device__ uint32_t* locationOf(const Arena& arena, const Stress& stress, uint32_t round,
                                uint32_t location, uint32_t instance) {
  const uint32_t firstLine = (round * kMostLocations + location) * arena.instances;
  const uint32_t lane = instance % 32;
  return wordsAt(arena.locations) + (firstLine + instance - lane) * kLineWords +
         lane * stress.stride[location];
}

__device__ uint32_t& seenBy(const Arena& arena, uint32_t round, uint32_t role, uint32_t instance) {
  return wordsAt(arena.seen)[(round * kMostRoles + role) * arena.instances + instance];
}

__device__ uint32_t* scratchWord(const Stress& stress, uint32_t turn) {
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t line =
      stress.firstLine + ((turn + lane * stress.scatters) & (stress.lineCount - 1));
  return wordsAt(stress.scratch) + line % kScratchLines * kLineWords + lane;
}

__device__ uint32_t hammer(const Stress& stress, uint32_t turn) {
  uint32_t* const word = scratchWord(stress, turn);
  if (stress.hammer == Op::kLoad) return Gpu::perform(Op::kLoad, word);
  if (stress.hammer == Op::kReduce) return Gpu::perform(Op::kReduce, word, turn);
  return Gpu::perform(Op::kStore, word, turn);
}

// Fills some of the paths to memory, so that the accesses which follow are held up unequally.
__device__ void burst(const Stress& stress) {
#pragma unroll 1
  for (uint32_t turn = 0; turn < stress.burst; ++turn) {
    Gpu::perform(Op::kStore, scratchWord(stress, turn), turn);
  }
}

__device__ void hammerUntil(const volatile uint32_t& finished, uint32_t awaited,
                            const Stress& stress) {
  uint32_t turn = threadIdx.x / 32;
  uint32_t sum = 0;
  for (const Deadline deadline; finished < awaited && !deadline.passed();) {
#pragma unroll
    for (int step = 0; step < 4; ++step) sum += hammer(stress, ++turn);
  }
  // Or ptxas would drop the loads.
  wordsAt(stress.scratch)[threadIdx.x] = sum;
}

// Only lines the roles up in time. It orders nothing, and a warp that is kept waiting goes on.
__device__ void meet(uint32_t* arrivals, uint32_t awaited) {
  constexpr int kMostLooks = 256;
  if (threadIdx.x % 32 == 0) atomicAdd(arrivals, 1);
#pragma unroll 1
  for (int look = 0; look < kMostLooks && Gpu::perform(Op::kLoad, arrivals) < awaited; ++look) {
  }
  __syncwarp();
}

__device__ void linger(uint32_t mostCycles, uint32_t seed) {
  const uint32_t cycles = __umulhi(seed * 0x9E3779B9, mostCycles);
  for (const uint32_t start = clock(); static_cast<uint32_t>(clock()) - start < cycles;) {
  }
}

template <class Scope>
__device__ void playRounds(const Program& program, const Stress& stress, const Arena& arena,
                           uint32_t index) {
  const Role role = program.roles[index];
  const uint32_t span = arena.span;
  const uint32_t team = blockIdx.x / span * span + (blockIdx.x + stress.blocksAway[index]) % span;
  const uint32_t instance = team * 32 + threadIdx.x % 32;
#pragma unroll 1
  for (uint32_t round = 0; round < arena.rounds; ++round) {
    uint32_t* const first = locationOf(arena, stress, round, role.first.location, instance);
    uint32_t* const second = locationOf(arena, stress, round, role.second.location, instance);
    uint32_t& seen = seenBy(arena, round, index, instance);
    // The value is stored only so that the compiler keeps the load.
    if (stress.warms && role.second.reads()) seen = Scope::perform(Op::kLoadWeak, second);
    meet(wordsAt(arena.meetings) + team * kLineWords, program.roleCount * (round + 1));
    linger(stress.jitter, (team * arena.rounds + round + 1) * (2 * index + 1));
    if (role.first.writes() || stress.loadsBurstToo) burst(stress);
    const Loaded loaded = play<Scope>(role, first, second, stress.patience);
    seen = min(loaded.first, kStray) | min(loaded.second, kStray) << kDigitBits;
  }
}

template <class Scope>
__device__ void runLitmus(const Program& program, const Stress& stress, const Arena& arena) {
  __shared__ uint32_t finished;
  if (threadIdx.x == 0) finished = 0;
  __syncthreads();
  const uint32_t warp = threadIdx.x / 32;
  if (warp < program.roleCount) {
    playRounds<Scope>(program, stress, arena, warp);
    atomicAdd(&finished, 1);
  } else if (warp >= kMostRoles && blockIdx.x % stress.hammerEvery == 0) {
    hammerUntil(finished, 32 * program.roleCount, stress);
  }
}

}  // namespace

#define LITMUS_PARAMETERS                                                         \
  const __grid_constant__ Program program, const __grid_constant__ Stress stress, \
      const __grid_constant__ Arena arena

KERNEL k_litmus_cta(LITMUS_PARAMETERS) { runLitmus<Cta>(program, stress, arena); }
KERNEL k_litmus_cluster(LITMUS_PARAMETERS) { runLitmus<Cluster>(program, stress, arena); }
KERNEL k_litmus_gpu(LITMUS_PARAMETERS) { runLitmus<Gpu>(program, stress, arena); }
KERNEL k_litmus_sys(LITMUS_PARAMETERS) { runLitmus<Sys>(program, stress, arena); }

// A thread for each instance and round counts its outcome, and resets it for the next launch.
KERNEL k_tally(LITMUS_PARAMETERS, Sightings* counts) {
  const uint32_t round = threadInGrid() / arena.instances;
  const uint32_t instance = threadInGrid() % arena.instances;
  uint32_t outcome = 0;
  const auto append = [&](uint32_t digit) { outcome = outcome << kDigitBits | digit; };
  for (uint32_t index = 0; index < program.roleCount; ++index) {
    uint32_t& seen = seenBy(arena, round, index, instance);
    if (program.roles[index].first.reads()) append(seen & kStray);
    if (program.roles[index].second.reads()) append(seen >> kDigitBits & kStray);
    seen = ~0u;
  }
  for (uint32_t location = 0; location < program.locationCount; ++location) {
    uint32_t* const word = locationOf(arena, stress, round, location, instance);
    append(min(*word, kStray));
    *word = 0;
  }
  if (round == 0) wordsAt(arena.meetings)[instance] = 0;
  const uint32_t alike = __match_any_sync(~0u, outcome);
  if (threadIdx.x % 32 != __ffs(alike) - 1) return;
  atomicAdd(&counts[outcome].warps, 1);
  atomicAdd(&counts[outcome].instances, __popc(alike));
}

// Plays one role against the CPU, on two words a thread. Both sides run freely, and store the
// number of their round.
KERNEL k_against_cpu(Role role, Stress stress, uint32_t rounds, uint32_t* firsts,
                     uint32_t firstStride, uint32_t* seconds, uint32_t secondStride,
                     Loaded* loaded) {
  const uint32_t me = threadInGrid();
#pragma unroll 1
  for (uint32_t round = 1; round <= rounds; ++round) {
    role.first.value = role.second.value = round;
    ++stress.firstLine;
    burst(stress);
    loaded[me * rounds + round - 1] =
        play<Sys>(role, firsts + me * firstStride, seconds + me * secondStride, 0);
  }
}

// Answers each of the CPU's messages, a word a thread, with its complement.
KERNEL k_answer_cpu(uint32_t rounds, uint32_t* asked, const uint32_t* question, uint32_t* answered,
                    uint32_t* answer) {
  const auto isAsked = [=](uint32_t round) {
    for (const Deadline deadline; Sys::perform(Op::kLoadAcquire, asked) < round;) {
      if (deadline.passed()) return false;
    }
    return true;
  };
  for (uint32_t round = 1; round <= rounds; ++round) {
    if (__syncthreads_or(threadIdx.x == 0 && !isAsked(round))) return;
    answer[threadIdx.x] = ~question[threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) Sys::perform(Op::kStoreRelease, answered, round);
  }
}
