// Each should give max(|x|, y). Its name starts with the suspect that must be named for it, or with
// "none" or "pass". ci/check-blame runs them.

#define KERNEL(name) extern "C" __global__ void name(const int* x, const int* y, int* out, int n)

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int largest(int x, int y) { return abs(x) > y ? abs(x) : y; }

KERNEL(pass_plain) { out[place()] = largest(x[place()], y[place()]); }

KERNEL(compiler_negation) { out[place()] = max(max(x[place()], -x[place()]), y[place()]); }

// Barriers and shared memory must not hide it.
KERNEL(compiler_among_barriers) {
  __shared__ int passed[128];
  passed[127 - threadIdx.x] = x[blockIdx.x * 128 + 127 - threadIdx.x];
  __syncthreads();
  const int value = passed[threadIdx.x];
  out[place()] = max(max(value, -value), y[place()]);
}

KERNEL(kernel_forgets_abs) { out[place()] = max(x[place()], y[place()]); }

KERNEL(kernel_overruns) {
  out[place()] = largest(x[place()], y[place()]);
  if (place() == n - 1) out[n] = 0;
}

KERNEL(unit_sm_five) {
  unsigned sm = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  out[place()] = largest(x[place()], y[place()]) + (sm == 5 ? 1 : 0);
}

// Every block writes the first elements, and the last to do so wins.
KERNEL(not_repeatable_blocks_race) {
  out[place()] = largest(x[place()], y[place()]);
  __nanosleep(x[place()] & 0x3ff);
  out[threadIdx.x * 97 + 1] = 1000 + blockIdx.x;
}

// The first warp reads what the second stores, and comes too early only if its loop is optimised
// away.
KERNEL(not_repeatable_missing_barrier) {
  __shared__ volatile int passed[128];
  passed[threadIdx.x] = 0;
  __syncthreads();
  int steps = 0;
  if (threadIdx.x >= 32) {
    for (int turn = 0; turn < 8; ++turn) __nanosleep(64);
    passed[threadIdx.x] = largest(x[place()], y[place()]);
    out[place()] = passed[threadIdx.x];
    passed[threadIdx.x] = largest(x[place() - 32], y[place() - 32]);
    return;
  }
#pragma unroll
  for (int turn = 0; turn < 1500; ++turn) asm("add.s32 %0, %0, %1;" : "+r"(steps) : "r"(turn & 1));
  out[place()] = passed[threadIdx.x + 32] + steps - 750;
}

KERNEL(uninitialised_memory_shared) {
  __shared__ int sums[128];
  atomicAdd(&sums[threadIdx.x], largest(x[place()], y[place()]));
  __syncthreads();
  out[place()] = sums[threadIdx.x];
}

// Signed overflow, which the C++ compiler may take never to happen.
KERNEL(none_overflows) {
  const int answer = largest(x[place()], y[place()]);
  const int large = x[place()] | 0x7fffff00;
  out[place()] = large > 0 && large + n > large ? -1 : answer;
}
