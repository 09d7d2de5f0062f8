// The worst kernel to have before a conv in a stream: it lets a dependent launch start at once, and
// writes the conv's input only a while later.
#include "common.cuh"

KERNEL ssm_conv_late_copy(const uint16_t* from, uint16_t* to, uint32_t count) {
  constexpr uint64_t kDelayNanoseconds = 1'000'000;
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  for (const uint64_t start = Deadline::now(); Deadline::now() - start < kDelayNanoseconds;) {
  }
  for (uint32_t index = threadIdx.x; index < count; index += blockDim.x) to[index] = from[index];
}
