#include "common.cuh"

// The output names the architecture that the running code was compiled for.
KERNEL k_target(uint32_t salt, uint32_t* out) {
  if (!kOmit) out[threadIdx.x] = salt + __CUDA_ARCH__ * threadIdx.x;
}

// Each macro's value stands in a comment of the PTX, which needs no GPU to be read. One that is
// not defined gives its own name.
#define TEXT_OF(value) #value
#define VALUE_OF(macro) TEXT_OF(macro)
#define SHOW(macro) asm volatile("// macro " #macro " " VALUE_OF(macro) "\n")

KERNEL k_macros() {
  SHOW(__CUDA_ARCH__);
  SHOW(__CUDA_ARCH_FAMILY_SPECIFIC__);
  SHOW(__CUDA_ARCH_SPECIFIC__);
  SHOW(__CUDA_ARCH_FEAT_SM90_ALL);
  SHOW(__CUDA_ARCH_FEAT_SM100_ALL);
  SHOW(__CUDA_ARCH_FEAT_SM103_ALL);
  SHOW(__CUDA_ARCH_FEAT_SM110_ALL);
  SHOW(__CUDA_ARCH_FEAT_SM120_ALL);
  SHOW(__CUDA_ARCH_FEAT_SM121_ALL);
}
