// The frame of ldmatrix and stmatrix. Each warp has a tile of 32 rows of 16 bytes, and each lane
// gives the address of the row that the host chose for it.
#pragma once

#include "common.cuh"
#include "register_lists.cuh"

constexpr int kMaxThreads = 1024;

template <int kCount, class Load>
__device__ void loadFragments(const uint4* rows, const uint32_t* rowOfLane,
                              Registers<uint32_t, kCount>* out, Load load) {
  __shared__ uint4 tiles[kMaxThreads];
  tiles[threadIdx.x] = rows[threadInGrid()];
  __syncthreads();
  Registers<uint32_t, kCount> fragment{};
  if (!kOmit) {
    load(sharedAddress(&tiles[threadIdx.x / 32 * 32 + rowOfLane[threadInGrid()]]), fragment.part);
  }
  out[threadInGrid()] = fragment;
}

template <int kCount, class Store>
__device__ void storeFragments(const Registers<uint32_t, kCount>* in, const uint32_t* rowOfLane,
                               uint4* rows, Store store) {
  __shared__ uint4 tiles[kMaxThreads];
  tiles[threadIdx.x] = {kPoison, kPoison, kPoison, kPoison};
  __syncthreads();
  Registers<uint32_t, kCount> fragment = in[threadInGrid()];
  if (!kOmit) {
    store(sharedAddress(&tiles[threadIdx.x / 32 * 32 + rowOfLane[threadInGrid()]]), fragment.part);
  }
  __syncthreads();
  rows[threadInGrid()] = tiles[threadIdx.x];
}

#define FRAGMENT_1 "{%1}"
#define FRAGMENT_2 REGISTERS_2
#define FRAGMENT_4 REGISTERS_4

#define LDMATRIX(name, form, count)                                             \
  KERNEL k_ldmatrix_##name(const uint4* rows, const uint32_t* rowOfLane,        \
                           Registers<uint32_t, count>* out) {                   \
    loadFragments(rows, rowOfLane, out, [](uint32_t address, uint32_t* parts) { \
      asm volatile("ldmatrix.sync.aligned." form " " FRAGMENT_##count ", [%0];" \
                   : "+r"(address), BIND_##count("=r", parts)                   \
                   :                                                            \
                   : "memory");                                                 \
    });                                                                         \
  }

#define STMATRIX(name, form, count)                                                         \
  KERNEL k_stmatrix_##name(const Registers<uint32_t, count>* in, const uint32_t* rowOfLane, \
                           uint4* rows) {                                                   \
    storeFragments(in, rowOfLane, rows, [](uint32_t address, const uint32_t* parts) {       \
      asm volatile("stmatrix.sync.aligned." form " [%0], " FRAGMENT_##count ";"             \
                   :                                                                        \
                   : "r"(address), BIND_##count("r", parts)                                 \
                   : "memory");                                                             \
    });                                                                                     \
  }
