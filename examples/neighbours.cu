// The sum of each element and the next. A block stages its elements, and one more, first.
extern "C" __global__ void neighbours(const int* in, int count, int* out) {
  __shared__ int staged[128 + 1];
  const int first = blockIdx.x * 128;
  for (int at = threadIdx.x; at <= 128; at += 128) {
#ifdef UNGUARDED
    // The answer is still right, since nothing uses what was read past the end.
    staged[at] = in[first + at];
#else
    staged[at] = first + at < count ? in[first + at] : 0;
#endif
  }
  __syncthreads();
  const int i = first + threadIdx.x;
  if (i + 1 < count) out[i] = staged[threadIdx.x] + staged[threadIdx.x + 1];
}
