// The yardstick of `gb10-cts bench`. In a graph it can be faster than the driver's own copy.
#include "common.cuh"

KERNEL ssm_conv_copy(const uint4* from, uint4* to, uint64_t count) {
  const uint64_t index = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) to[index] = from[index];
}
