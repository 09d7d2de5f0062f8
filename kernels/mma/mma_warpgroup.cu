// Every form of wgmma.mma_async. A block is one warpgroup.
#include "mma_operands.cuh"

template <class Form>
struct Tile {
  Operands<Form> threads[kWarpgroupThreads];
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
  results[blockIdx.x * kWarpgroupThreads + threadIdx.x] =
      execute(tile.threads[threadIdx.x], uniforms);
}

#define DEFINE_KERNEL(Form) \
  KERNEL k_##Form(const Tile<Form>* tiles, Result<Form>* results) { multiply(tiles, results); }
FOR_EACH_FORM(DEFINE_KERNEL)
