// A program to capture. Each kernel's name starts with what its replay must give: a suspect,
// "pass", or "unsupported". ci/check-blame runs it.

#include <cstdio>
#include <vector>

#include <cuda_runtime.h>

#include "kernels.cu"

constexpr int kBlocks = 512;
constexpr int kCount = kBlocks * 128;

__constant__ int factor;
__device__ int total[4];
__device__ int* linked = total;

extern "C" {

__global__ void pass_variables(const int* x, int* out) {
  out[threadIdx.x] = linked[threadIdx.x] += factor * x[threadIdx.x];
}

__global__ void pass_pointers_in_memory(int** table) {
  table[1][place()] = table[0][place()] + 1;
  if (place() == 0) table[2] = table[1] + 5;
}

__global__ void pass_float_atomics(const int* x, float* sums) {
  atomicAdd(&sums[place() % 8], 1.0F / (200 + x[place()]));
}

// Each block adds what the one before it has published so far, which changes only the rounding.
__global__ void pass_volatile_chain(volatile float* chain) {
  const float before = blockIdx.x > 0 ? chain[blockIdx.x - 1] : 0;
  chain[blockIdx.x] = 1 + before * 1e-6F;
}

__global__ void pass_fused(const int* x, const int* y, float* out) {
  out[place()] = __fdividef(x[place()] * 0.37F + y[place()] * 0.11F, 3.0F);
}

__global__ void __cluster_dims__(2) pass_cluster(int* out) { out[place()] = blockIdx.x; }

// The two halves of `padded` look like an address in `out`, as a float and its padding may.
__global__ void pass_lookalike(uint2 padded, int* out) { out[place()] = padded.x; }

__global__ void pass_pool(int* out) { out[place()] = 3; }

__global__ void unsupported_tickets(int* next, int* out) { out[place()] = atomicAdd(next, 1); }

__global__ void unsupported_clock(int* out) { out[place()] = clock(); }

__global__ void unsupported_host_memory(int* out) { out[threadIdx.x] = 1; }

__global__ void unsupported_in_graph(int* out) { out[threadIdx.x] = 2; }

__global__ void unsupported_texture(cudaTextureObject_t texture, int* out) {
  out[place()] = tex1Dfetch<int>(texture, place());
}

__global__ void unsupported_shared_with_others(int* out) { out[threadIdx.x] = 4; }

__global__ void unsupported_heap(int** out) { *out = static_cast<int*>(malloc(4)); }

__global__ void unsupported_hidden_pointer(unsigned long long inverted, int* out) {
  out[threadIdx.x] = reinterpret_cast<const int*>(~inverted)[threadIdx.x];
}

// For at most eight seconds.
__global__ void unsupported_waits_for_host(volatile int* flag) {
  for (int turn = 0; turn < 8000 && *flag == 0; ++turn) __nanosleep(1000000);
}

}  // extern "C"

template <class T = int>
T* allocate(size_t count = kCount) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

template <class T>
T* upload(const std::vector<T>& values) {
  T* const memory = allocate<T>(values.size());
  cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return memory;
}

int* draw(unsigned seed) {
  std::vector<int> values(kCount);
  for (int& value : values)
    value = static_cast<int>((seed = seed * 1664525 + 1013904223) >> 16) % 201 - 100;
  return upload(values);
}

void launchWhatCannotBeReplayed(int* x, cudaStream_t stream) {
  int* onHost = nullptr;
  cudaMallocHost(&onHost, 128);
  unsupported_host_memory<<<1, 32>>>(onHost);
  unsupported_heap<<<1, 1>>>(allocate<int*>(1));
  unsupported_hidden_pointer<<<1, 32>>>(~reinterpret_cast<unsigned long long>(x), allocate());

  int* const shared = allocate(1 << 20);
  cudaIpcMemHandle_t handle;
  cudaIpcGetMemHandle(&handle, shared);
  unsupported_shared_with_others<<<1, 32>>>(shared);

  int* const inGraph = allocate();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  unsupported_in_graph<<<1, 32, 0, stream>>>(inGraph);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, stream);

  int* const flag = allocate(1);
  cudaDeviceSynchronize();
  unsupported_waits_for_host<<<1, 1, 0, stream>>>(flag);
  cudaMemcpy(flag, &kCount, sizeof kCount, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();

  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {x, cudaCreateChannelDesc<int>(), kCount * sizeof(int)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  unsupported_texture<<<kBlocks, 128>>>(texture, allocate());
}

int main() {
  int* const x = draw(1);
  int* const y = draw(2);
  for (const auto kernel :
       {pass_plain, compiler_negation, compiler_among_barriers, unit_sm_five,
        not_repeatable_blocks_race, not_repeatable_missing_barrier, uninitialised_memory_shared})
    kernel<<<kBlocks, 128>>>(x, y, allocate(), kCount);
  cudaMemcpyToSymbol(factor, &kBlocks, sizeof kBlocks);
  pass_variables<<<1, 4>>>(x, allocate());
  pass_pointers_in_memory<<<kBlocks, 128>>>(upload<int*>({x, allocate(), nullptr}));
  pass_float_atomics<<<kBlocks, 128>>>(x, allocate<float>(8));
  pass_volatile_chain<<<kBlocks, 1>>>(allocate<float>());
  pass_fused<<<kBlocks, 128>>>(x, y, allocate<float>());
  int* const out = allocate();
  const auto address = reinterpret_cast<unsigned long long>(out);
  pass_lookalike<<<kBlocks, 128>>>(make_uint2(address, address >> 32), out);
  pass_cluster<<<kBlocks, 128>>>(allocate());
  unsupported_tickets<<<kBlocks, 128>>>(allocate(1), allocate());
  unsupported_clock<<<kBlocks, 128>>>(allocate());

  cudaStream_t stream = nullptr;
  int* pooled = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocAsync(&pooled, kCount * sizeof(int), stream);
  pass_pool<<<kBlocks, 128, 0, stream>>>(pooled);
  launchWhatCannotBeReplayed(x, stream);
  cudaDeviceSynchronize();
  const cudaError_t error = cudaGetLastError();
  std::printf("The program ended with %s.\n", cudaGetErrorName(error));
  return error == cudaSuccess ? 0 : 1;
}
