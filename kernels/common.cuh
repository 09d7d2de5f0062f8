// What all kernels share. NVRTC gets no system headers, so that no toolkit's headers can change
// what is tested.
#pragma once

using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;

#define KERNEL extern "C" __global__ void

// Sabotage builds a kernel without the instruction under test.
#ifdef GB10_OMIT
constexpr bool kOmit = true;
#else
constexpr bool kOmit = false;
#endif

#include "poison.h"

#define READ_SPECIAL_REGISTER(name)                         \
  [] {                                                      \
    uint32_t value;                                         \
    asm volatile("mov.u32 %0, %%" #name ";" : "=r"(value)); \
    return value;                                           \
  }()

__device__ inline uint32_t threadsInBlock() { return blockDim.x * blockDim.y * blockDim.z; }

__device__ inline uint32_t threadInBlock() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__device__ inline uint32_t blockInGrid() {
  return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

__device__ inline uint32_t threadInGrid() {
  return blockInGrid() * threadsInBlock() + threadInBlock();
}

__device__ inline uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Bounds a polling loop: `for (Deadline deadline; !done() && !deadline.passed();) {}`.
class Deadline {
 public:
  __device__ Deadline() : end_(now() + kNanoseconds) {}
  __device__ bool passed() const { return now() > end_; }

  // The GPU's timer, in nanoseconds.
  __device__ static uint64_t now() {
    uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  }

 private:
  static constexpr uint64_t kNanoseconds = 2'000'000'000;

  uint64_t end_;
};
