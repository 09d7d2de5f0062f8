// What the kernels of mma share. The host lays out every fragment, so they only load and store.
//
// The suite's prelude has a struct for each instruction, listed in FOR_EACH_FORM. It gives the type
// and the counts of the registers, and `issue`: one asm statement that updates `operands.c`.
#pragma once

#include "common.cuh"

template <class Form>
struct Operands {
  typename Form::Register a[Form::kRegistersOfA];
  typename Form::Register b[Form::kRegistersOfB];
  typename Form::Register c[Form::kRegistersOfC];
  uint32_t metadata;
  uint32_t scaleA;
  uint32_t scaleB;
  uint32_t selectors;
};

template <class Form>
struct Result {
  typename Form::Register d[Form::kRegistersOfC];
};

constexpr int kWarpgroupThreads = 128;

// A matrix of wgmma as it is to lie in shared memory, at up to 128 bytes a row.
template <int kRows>
struct Staged {
  static constexpr int kWords = kRows * 32;

  __device__ uint64_t descriptorAt(const uint32_t* shared) const {
    return descriptor | (sharedAddress(shared) & 0x3FFFF) >> 4;
  }
  // Copies it there, and returns its whole descriptor.
  __device__ uint64_t copyTo(uint32_t* shared) const {
    for (int i = threadIdx.x; i < kWords; i += kWarpgroupThreads) shared[i] = words[i];
    return descriptorAt(shared);
  }

  uint64_t descriptor;
  uint32_t words[kWords];
};

// The operands that all threads must agree on.
struct Uniforms {
  __device__ explicit Uniforms(uint32_t selectors)
      : sparsity(selectors & 0xF),
        byteA(selectors >> 4 & 0xF),
        threadA(selectors >> 8 & 0xF),
        byteB(selectors >> 12 & 0xF),
        threadB(selectors >> 16 & 0xF) {}

  uint16_t sparsity, byteA, threadA, byteB, threadB;
  uint64_t descriptorA = 0, descriptorB = 0;
};

// The sparsity selector must be a constant, so there is a copy of the instruction for each.
template <class Form, int kSparsity = 0>
__device__ Result<Form> execute(Operands<Form> operands, const Uniforms& uniforms) {
  if constexpr (kSparsity + 1 < Form::kSparsitySelectors) {
    if (uniforms.sparsity != kSparsity) return execute<Form, kSparsity + 1>(operands, uniforms);
  }
  if (!kOmit) Form::template issue<kSparsity>(operands, uniforms);
  Result<Form> result;
#pragma unroll
  for (int i = 0; i < Form::kRegistersOfC; ++i) result.d[i] = operands.c[i];
  return result;
}
