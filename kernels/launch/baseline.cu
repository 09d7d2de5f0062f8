// The smallest kernel with a checkable answer. Every block stores the same words.
extern "C" __global__ void k_baseline(int* out) { out[threadIdx.x] = 2 * threadIdx.x + 1; }
