// The frame in which every warp does the same work. In step s, lane l takes set s + l of a table of
// operands. So each set passes through each lane, and every 32nd step finds the sets in order.
#pragma once

#include "async.cuh"
#include "fold.h"
#include "units_job.h"

using namespace gb10::units;

// What an exercise may use beside its operands.
struct Step {
  __device__ bool startsTile() const { return number % kLanes == 0; }
  // The operands of the set that lane 0 had when the tile of 32 steps began.
  __device__ const uint32_t* firstOfTile() const {
    return table + number / kLanes * kLanes * stride;
  }
  __device__ const uint32_t* afterSets() const { return table + sets * stride; }
  __device__ uint64_t globalOperands() const { return __cvta_generic_to_global(operands); }
  __device__ uint64_t ownGlobal() const { return __cvta_generic_to_global(global); }
  __device__ uint64_t ownLocal() const { return __cvta_generic_to_local(local); }
  __device__ uint32_t ownShared() const { return window::address(4 * kScratchWords * threadIdx.x); }

  const uint32_t* table;
  uint32_t sets;
  uint32_t stride;
  uint32_t* global;
  uint32_t* local;
  uint32_t which;
  uint32_t number;
  const uint32_t* operands;
  // Set by an exercise whose wait ran out, so that it does not wait in every step.
  bool hasGivenUp;
};

__device__ inline Place currentPlace() {
  return {READ_SPECIAL_REGISTER(smid), READ_SPECIAL_REGISTER(warpid) % 4, 0};
}

__device__ inline uint32_t slotOfThread(const Job& job) {
  return (blockIdx.x + job.turn) % gridDim.x * blockDim.x + threadIdx.x;
}

// Where this thread stores the results of step 0, or null.
__device__ inline uint32_t* resultsOfThread(const Job& job, const Task& task, uint32_t words,
                                            uint32_t sm) {
  uint32_t* const results = job.results + task.results;
  if (job.tracedLane >= kLanes)
    return slotOfThread(job) < kLanes ? results + threadIdx.x * words : nullptr;
  const bool isSecond = sm == job.tracedSms[1];
  if (threadIdx.x % kLanes != job.tracedLane || (sm != job.tracedSms[0] && !isSecond))
    return nullptr;
  return results + (isSecond * blockDim.x + threadIdx.x) / kLanes * task.sets * words;
}

template <uint32_t kStride, uint32_t kResults, class Exercises>
__device__ void runTask(const Job& job, const Task& task, Exercises exercises) {
  alignas(16) uint32_t local[kScratchWords];
  const uint32_t lane = threadIdx.x % kLanes;
  Place place = currentPlace();
  uint32_t* const kept = resultsOfThread(job, task, kResults, place.sm);
  const uint32_t skipped = job.tracedLane < kLanes ? 0 : kLanes - 1;
  Step at{job.tables + task.table,
          task.sets,
          kStride,
          job.scratch + kScratchWords * slotOfThread(job),
          local,
          task.which};
  const auto setAt = [&](uint32_t step) {
    return at.table + ((step + lane) & (task.sets - 1)) * kStride;
  };
  uint32_t digest = 0;
#pragma unroll 1
  while (at.number < task.sets) {
    asm volatile(
        "prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(setAt(at.number + 2 * kLanes))));
#pragma unroll 1
    do {
      at.operands = setAt(at.number);
      uint32_t in[kStride];
#pragma unroll
      for (uint32_t word = 0; word < kStride; word += 4) {
        const uint4 four = *reinterpret_cast<const uint4*>(at.operands + word);
        memcpy(in + word, &four, sizeof four);
      }
      uint32_t out[kResults] = {};
      __syncwarp();
      if (!kOmit) exercises(at, in, out);
#pragma unroll
      for (const uint32_t word : out) digest = fold(digest, word);
      if (kept != nullptr && (at.number & skipped) == 0) {
#pragma unroll
        for (uint32_t word = 0; word < kResults; ++word)
          kept[at.number * kResults + word] = out[word];
      }
    } while (++at.number % kLanes != 0);
    const Place now = currentPlace();
    place.hasMoved |= now.sm != place.sm || now.quarter != place.quarter;
  }
  Answer& answer = job.answers[task.answers + slotOfThread(job) / kLanes];
  answer.digests[lane] = digest;
  if (lane < 3) answer.places[lane] = place;
}

// The last argument is a switch on `at.which`, whose cases read `in` and write `out`.
#define EXERCISES(name, threads, stride, results, ...)                                           \
  KERNEL __launch_bounds__(threads, 1) name(Job job) {                                           \
    _Pragma("unroll 1") for (uint32_t index = 0; index < job.taskCount; ++index) {               \
      const Task task = job.tasks[index];                                                        \
      __syncthreads();                                                                           \
      runTask<stride, results>(job, task,                                                        \
                               [](Step& at, const uint32_t* in, uint32_t* out) { __VA_ARGS__ }); \
    }                                                                                            \
  }
