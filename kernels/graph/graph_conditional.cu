// Kernels that steer a graph's conditional nodes. The driver supplies cudaGraphSetConditional as it
// loads them, so they are built apart.
#include "common.cuh"

extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

KERNEL k_set_condition(uint64_t handle, const uint32_t* value) {
  if (!kOmit) cudaGraphSetConditional(handle, *value);
}

// Appends a body's number to the log, whose first word is its length. A loop that goes on until the
// log is full would never end, so that traps.
KERNEL k_log_body(uint32_t body, uint32_t* log, uint32_t logWords) {
  if (++log[0] >= logWords) __trap();
  log[log[0]] = body;
}

KERNEL k_count_down(uint64_t handle, uint32_t* turnsLeft) {
  cudaGraphSetConditional(handle, --*turnsLeft);
}
