// An ordinary program. Its probe file tests the kernel, and main() is never run.
#include <cstdio>
#include <vector>

#include <cuda_runtime.h>

template <int kSlopePercent>
static __global__ void leakyRelu(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count && values[i] < 0) values[i] *= kSlopePercent / 100.0F;
}

int main() {
  std::vector<float> values = {-1, 2};
  const size_t bytes = values.size() * sizeof(float);
  float* onDevice = nullptr;
  cudaMalloc(&onDevice, bytes);
  cudaMemcpy(onDevice, values.data(), bytes, cudaMemcpyHostToDevice);
  leakyRelu<25><<<1, 32>>>(onDevice, static_cast<int>(values.size()));
  cudaMemcpy(values.data(), onDevice, bytes, cudaMemcpyDeviceToHost);
  std::printf("%g %g\n", values[0], values[1]);
}
