// The element types of the SSM conv kernels. All arithmetic is in f32.
#pragma once

namespace gb10 {

struct ConvF32 {
  using Code = unsigned;
  static __device__ float widen(unsigned word, int) { return __uint_as_float(word); }
  static __device__ unsigned narrow(float value, float) { return __float_as_uint(value); }
};

/// The 16-bit types convert two to a word; `half` says which of the two is meant.
struct ConvBf16 {
  using Code = unsigned short;
  static __device__ float widen(unsigned word, int half) {
    return __uint_as_float(half == 0 ? word << 16 : word & 0xFFFF0000);
  }
  static __device__ unsigned narrow(float low, float high) {
    unsigned word;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
  }
};

struct ConvF16 {
  using Code = unsigned short;
  static __device__ float widen(unsigned word, int half) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<Code>(word >> (16 * half))));
    return value;
  }
  static __device__ unsigned narrow(float low, float high) {
    unsigned word;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
  }
};

template <class Type>
__device__ const typename Type::Code* convElements(const void* address) {
  return static_cast<const typename Type::Code*>(address);
}

template <class Type>
__device__ typename Type::Code* convElements(void* address) {
  return static_cast<typename Type::Code*>(address);
}

}  // namespace gb10
