// What all the tuned conv kernels share. With one activation, they give the same bits.
#pragma once

#include "ssm_conv_types.cuh"

namespace gb10 {

/// The tuned kernels are launched as dependents, which saves part of the gap between two kernels.
/// So before it loads or stores, each thread waits until the stream's earlier work is visible.
inline __device__ void awaitEarlierWork() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// This may come before the wait: the earlier work's stores reach the line that it brings.
inline __device__ void prefetchToL2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// Neighbouring elements that one instruction loads or stores.
template <class Type, int kLanes>
struct alignas(kLanes * sizeof(typename Type::Code)) Pack {
  static constexpr int kPerWord = 4 / sizeof(typename Type::Code);
  unsigned words[kLanes / kPerWord];

  __device__ float at(int lane) const {
    return Type::widen(words[lane / kPerWord], lane % kPerWord);
  }
  __device__ unsigned codeAt(int lane) const {
    return kPerWord == 1 ? words[lane] : words[lane / 2] >> (lane % 2 * 16) & 0xFFFF;
  }
  /// For a pack of zeros.
  __device__ void putCode(int lane, unsigned code) {
    words[lane / kPerWord] |= code << (lane % kPerWord * 16);
  }
  __device__ void set(const float (&values)[kLanes]) {
#pragma unroll
    for (int lane = 0; lane < kLanes; lane += kPerWord) {
      words[lane / kPerWord] = Type::narrow(values[lane], values[lane + kPerWord - 1]);
    }
  }
};

template <class Type>
struct Pack<Type, 1> {
  typename Type::Code code;

  __device__ float at(int) const { return Type::widen(code, 0); }
  __device__ unsigned codeAt(int) const { return code; }
  __device__ void putCode(int, unsigned given) { code = given; }
  __device__ void set(const float (&values)[1]) { code = Type::narrow(values[0], 0.0F); }
};

/// For stores in a branch, which the compiler would split to share a part with the other branch.
template <class Type, int kLanes>
__device__ void storeWhole(void* to, const Pack<Type, kLanes>& pack) {
  if constexpr (sizeof pack == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(pack.words[0]), "r"(pack.words[1]), "r"(pack.words[2]), "r"(pack.words[3])
                 : "memory");
  } else if constexpr (sizeof pack == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(pack.words[0]), "r"(pack.words[1])
                 : "memory");
  } else {
    *static_cast<Pack<Type, kLanes>*>(to) = pack;
  }
}

/// For an `if` the compiler may make a branch and move the arithmetic into it, where the rows'
/// exponentials no longer overlap.
template <class Type, int kLanes>
__device__ void storeIf(bool condition, void* to, const Pack<Type, kLanes>& pack) {
  static_assert(sizeof pack == 4 || sizeof pack == 8);
  if constexpr (sizeof pack == 8) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v2.b32 [%1], {%2, %3};}" ::"r"(
                     unsigned{condition}),
                 "l"(__cvta_generic_to_global(to)), "r"(pack.words[0]), "r"(pack.words[1]));
  } else {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.b32 [%1], %2;}" ::"r"(
                     unsigned{condition}),
                 "l"(__cvta_generic_to_global(to)), "r"(pack.words[0]));
  }
}

/// The form with tanh.approx would save an instruction, but has no correct digit below -16.
inline __device__ float fastSilu(float z) {
  float power;
  float sigmoid;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(z * -1.442695041F));
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(sigmoid) : "f"(1.0F + power));
  return z * sigmoid;
}

}  // namespace gb10
