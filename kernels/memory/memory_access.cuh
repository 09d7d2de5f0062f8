// The frames of vector accesses and of filling shared memory with zeros.
#pragma once

#include "common.cuh"
#include "register_lists.cuh"

// In the order of the host's axis.
enum Access : uint32_t { kLoad, kStore, kLoadReadOnly, kLoadShared, kStoreShared };

// Volatile, so that the compiler cannot join the parts into the access that is under test.
template <class T, int kCount>
__device__ void copyByParts(const volatile T* from, volatile T* to) {
  for (int part = 0; part < kCount; ++part) to[part] = from[part];
}

// Copies one vector a thread. One side is the access under test and the other goes part by part,
// so that a wrong order of parts cannot cancel out.
template <class T, int kCount, class Move>
__device__ void copyVector(const T* in, Access access, T* out, Move move) {
  __shared__ alignas(32) T staging[256 * kCount];
  T* staged = staging + threadIdx.x * kCount;
  in += threadInGrid() * kCount;
  out += threadInGrid() * kCount;
  const bool stores = access == kStore || access == kStoreShared;

  T parts[kCount] = {};
  // The output is still poisoned, and so serves to poison a shared destination.
  copyByParts<T, kCount>(access == kLoadShared ? in : out, staged);
  if (stores) {
    for (int part = 0; part < kCount; ++part)
      parts[part] = static_cast<const volatile T*>(in)[part];
  }
  __syncthreads();
  const uint64_t address =
      access >= kLoadShared ? sharedAddress(staged) : __cvta_generic_to_global(stores ? out : in);
  if (!kOmit) move(address, parts);
  __syncthreads();
  if (access == kStoreShared) copyByParts<T, kCount>(staged, out);
  if (!stores) {
    for (int part = 0; part < kCount; ++part) static_cast<volatile T*>(out)[part] = parts[part];
  }
}

#define LOAD(space, form, kind, count)                              \
  asm volatile("ld." space "." form " " REGISTERS_##count ", [%0];" \
               : "+l"(address), BIND_##count("=" kind, parts)       \
               :                                                    \
               : "memory")

#define STORE(space, form, kind, count)                             \
  asm volatile("st." space "." form " [%0], " REGISTERS_##count ";" \
               :                                                    \
               : "l"(address), BIND_##count(kind, parts)            \
               : "memory")

#define IN_GLOBAL(...)                                \
  if (access == kLoad) LOAD("global", __VA_ARGS__);   \
  if (access == kStore) STORE("global", __VA_ARGS__); \
  if (access == kLoadReadOnly) LOAD("global.nc", __VA_ARGS__)

#define ANYWHERE(...)                                       \
  if (access == kLoadShared) LOAD("shared", __VA_ARGS__);   \
  if (access == kStoreShared) STORE("shared", __VA_ARGS__); \
  IN_GLOBAL(__VA_ARGS__)

#define VECTOR_KERNEL(name, form, Type, kind, count, PLACES)                                    \
  KERNEL k_##name(const Type* in, Access access, Type* out) {                                   \
    copyVector<Type, count>(in, access, out,                                                    \
                            [&](uint64_t address, Type* parts) { PLACES(form, kind, count); }); \
  }

// Fills dynamic shared memory, lets one thread clear a range of it, and copies all of it out.
template <class Clear>
__device__ void clearRange(const uint32_t* in, uint32_t words, uint32_t* out, Clear clear) {
  extern __shared__ uint4 dynamicShared[];
  auto* shared = reinterpret_cast<uint32_t*>(dynamicShared);
  const uint32_t blockStart = blockIdx.x * words;
  for (uint32_t word = threadIdx.x; word < words; word += blockDim.x)
    shared[word] = in[blockStart + word];
  __syncthreads();
  if (threadIdx.x == 0 && !kOmit) clear(sharedAddress(shared));
  __syncthreads();
  for (uint32_t word = threadIdx.x; word < words; word += blockDim.x)
    out[blockStart + word] = shared[word];
}
