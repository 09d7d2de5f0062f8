// Every form of wgmma.mma_async. A block is one warpgroup.
#include "mma_operands.cuh"

constexpr int kThreads = 128;

// A matrix as it is to lie in shared memory, at up to 128 bytes a row.
template <int kRows>
struct Staged {
  static constexpr int kWords = kRows * 32;

  // Copies it there, and returns its whole descriptor.
  __device__ uint64_t copyTo(uint32_t* shared) const {
    for (int i = threadIdx.x; i < kWords; i += kThreads) shared[i] = words[i];
    return descriptor | (sharedAddress(shared) & 0x3FFFF) >> 4;
  }

  uint64_t descriptor;
  uint32_t words[kWords];
};

template <class Form>
struct Tile {
  Operands<Form> threads[kThreads];
  Staged<64> a;
  Staged<Form::kColumns> b;
};

template <class Form>
__device__ void multiply(const Tile<Form>* tiles, Result<Form>* results) {
  // The widest swizzle repeats every 1024 bytes.
  __shared__ alignas(1024) uint32_t a[Staged<64>::kWords];
  __shared__ alignas(1024) uint32_t b[Staged<Form::kColumns>::kWords];
  const Tile<Form>& tile = tiles[blockIdx.x];
  Uniforms uniforms(tile.threads[0].selectors);
  uniforms.descriptorA = tile.a.copyTo(a);
  uniforms.descriptorB = tile.b.copyTo(b);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  results[blockIdx.x * kThreads + threadIdx.x] = execute(tile.threads[threadIdx.x], uniforms);
}

#define DEFINE_KERNEL(Form) \
  KERNEL k_##Form(const Tile<Form>* tiles, Result<Form>* results) { multiply(tiles, results); }
FOR_EACH_FORM(DEFINE_KERNEL)
