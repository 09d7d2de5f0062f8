// Finds the worst input of approximate f32 functions. The host defines FORMS as a list of SWEEP
// lines, each with an expression of the input `x` and, for a division, the numerator `a`.
#include "common.cuh"
#include "math_bounds.h"
#include "math_sweep.h"

using gb10::WorstInput;

// `spoil` is inverted in the output of the input `spoiltInput`, to show that one error is found.
template <gb10::Approximation kFunction, bool kFlushes, class Compute>
__device__ void sweep(Compute compute, uint32_t firstSlice, uint32_t salt, uint32_t spoiltInput,
                      uint32_t spoil, WorstInput* results) {
  const uint32_t slice = firstSlice + blockIdx.x;
  WorstInput worst{-2};
#pragma unroll 1
  for (uint32_t i = threadIdx.x; i < gb10::kSliceSize; i += gb10::kSliceThreads) {
    const uint32_t input = slice * gb10::kSliceSize + i;
    const float x = __uint_as_float(input);
    const float a = __uint_as_float(gb10::numeratorFor(input, salt));
    const uint32_t output =
        __float_as_uint(kOmit ? -x : compute(x, a)) ^ (input == spoiltInput ? spoil : 0);
    const double share =
        gb10::judgeEvaluation({kFunction, kFlushes, x, a, __uint_as_float(output)}).share;
    if (share > worst.share) worst = {share, input, output};
  }

  __shared__ WorstInput candidates[gb10::kSliceThreads];
  candidates[threadIdx.x] = worst;
  __syncthreads();
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (const WorstInput& candidate : candidates) {
    if (candidate.share > worst.share) worst = candidate;
  }
  results[slice] = worst;
}

#define PTX(instruction)                                  \
  [=] {                                                   \
    float d;                                              \
    asm volatile(instruction : "=f"(d) : "f"(x), "f"(a)); \
    return d;                                             \
  }()

#define SWEEP(name, function, flushes, expression)                                                \
  KERNEL name(uint32_t firstSlice, uint32_t salt, uint32_t spoiltInput, uint32_t spoil,           \
              WorstInput* results) {                                                              \
    sweep<gb10::Approximation{function}, flushes>([](float x, float a) { return expression; },    \
                                                  firstSlice, salt, spoiltInput, spoil, results); \
  }

FORMS
