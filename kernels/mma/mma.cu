// Every form of mma.sync: registers in, one instruction, registers out. A block is one warp.
#include "mma_operands.cuh"

template <class Form>
__device__ void multiply(const Operands<Form>* tiles, Result<Form>* results) {
  const Operands<Form>* tile = tiles + blockIdx.x * 32;
  // All lanes read the first one's selectors, so that the assembler knows them to be uniform.
  results[blockIdx.x * 32 + threadIdx.x] = execute(tile[threadIdx.x], Uniforms(tile[0].selectors));
}

#define DEFINE_KERNEL(Form) \
  KERNEL k_##Form(const Operands<Form>* tiles, Result<Form>* results) { multiply(tiles, results); }
FOR_EACH_FORM(DEFINE_KERNEL)
