// Kernels whose bodies depend on the target, beside others that only look as if they did.
#include <cassert>

#if defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define GUARDED(otherwise) out[threadIdx.x] = 1
#else
#define GUARDED(otherwise) otherwise
#endif

extern "C" {
__global__ void traps(int* out) { GUARDED(__trap()); }
__global__ void returns(int* out) { GUARDED(return ); }
__global__ void asserts(int* out) { GUARDED(assert(false)); }

__global__ void trapsSometimes(int* out) {
  if (out[0] != 0) __trap();
}
__global__ void assertsSometimes(int* out) { assert(out[0] == 0); }
__global__ void takesNothing() {}
}
