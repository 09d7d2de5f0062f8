#include "common.cuh"
#include "compiler_patterns.h"

using namespace gb10::patterns;

#define PATTERN_KERNEL(pattern)                                              \
  KERNEL __maxnreg__(32) k_##pattern(const unsigned* words, unsigned* out) { \
    out[threadInGrid()] = kOmit ? 0 : pattern(words, threadInGrid());        \
  }

__device__ unsigned shuffledField(const unsigned* words, unsigned thread) {
  TwoFields fields;
  memcpy(&fields, &words[thread], sizeof fields);
  fields.low = __shfl_xor_sync(~0U, fields.low, 1);
  fields.high = __shfl_xor_sync(~0U, fields.high, 1);
  return magnitudes(fields);
}

PATTERN_KERNEL(byteIndex)
PATTERN_KERNEL(shuffledField)
PATTERN_KERNEL(largestMagnitude)
PATTERN_KERNEL(unitScale)
PATTERN_KERNEL(registerPressure)
