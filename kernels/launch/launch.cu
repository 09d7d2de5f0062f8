#include "common.cuh"

// A block's row of output: what the block sees of the launch, then four words from each thread.
constexpr uint32_t kBlockWords = 24;
constexpr uint32_t kThreadWords = 4;

__device__ uint32_t* put(uint32_t* out, uint32_t x, uint32_t y, uint32_t z) {
  out[0] = x;
  out[1] = y;
  out[2] = z;
  return out + 3;
}

#define PUT_VECTOR(out, name)                                            \
  put(out, READ_SPECIAL_REGISTER(name.x), READ_SPECIAL_REGISTER(name.y), \
      READ_SPECIAL_REGISTER(name.z))

__device__ void describeBlock(uint32_t* out) {
  out = PUT_VECTOR(out, ntid);
  out = PUT_VECTOR(out, ctaid);
  out = PUT_VECTOR(out, nctaid);
#if __CUDA_ARCH__ >= 900
  out = PUT_VECTOR(out, cluster_nctaid);
  out = PUT_VECTOR(out, cluster_ctaid);
  out = PUT_VECTOR(out, clusterid);
  out = PUT_VECTOR(out, nclusterid);
  const uint32_t rank = READ_SPECIAL_REGISTER(cluster_ctarank);
  const uint32_t ranks = READ_SPECIAL_REGISTER(cluster_nctarank);
#else
  out = put(put(out, 1, 1, 1), 0, 0, 0);
  out = PUT_VECTOR(out, ctaid);
  out = PUT_VECTOR(out, nctaid);
  const uint32_t rank = 0;
  const uint32_t ranks = 1;
#endif
  put(out, rank, ranks, READ_SPECIAL_REGISTER(dynamic_smem_size));
}

// Word i of a region holds first + i * kStep; the bytes after the last whole word hold the low
// byte of the words that would follow.
constexpr uint32_t kStep = 0x9E3779B1;

struct Region {
  volatile uint8_t* bytes;
  uint32_t size;
  uint32_t first;

  __device__ uint32_t words() const { return size / 4; }
  __device__ uint32_t cells() const { return words() + size % 4; }
  __device__ volatile uint32_t& word(uint32_t cell) const {
    return reinterpret_cast<volatile uint32_t*>(bytes)[cell];
  }
  __device__ volatile uint8_t& tail(uint32_t cell) const { return bytes[3 * words() + cell]; }

  __device__ void fill(uint32_t flip) const {
    for (uint32_t cell = threadInBlock(); cell < cells(); cell += threadsInBlock()) {
      const uint32_t value = (first + cell * kStep) ^ flip;
      if (cell < words()) {
        word(cell) = value;
      } else {
        tail(cell) = static_cast<uint8_t>(value);
      }
    }
  }

  // Reads the cells that the next thread wrote.
  __device__ void check(uint32_t& right, uint32_t& sum) const {
    for (uint32_t cell = (threadInBlock() + 1) % threadsInBlock(); cell < cells();
         cell += threadsInBlock()) {
      const uint32_t expected = first + cell * kStep;
      const uint32_t value = cell < words() ? word(cell) : tail(cell);
      right += value == (cell < words() ? expected : expected & 0xFF);
      sum += value;
    }
  }
};

template <uint32_t kStaticBytes>
__device__ void identify(uint32_t* out, uint32_t salt, uint32_t dynamicBytes, uint32_t* fixed) {
  extern __shared__ uint32_t dynamicWords[];
  const uint32_t first = salt + blockInGrid();
  const Region regions[] = {{reinterpret_cast<uint8_t*>(dynamicWords), dynamicBytes, first},
                            {reinterpret_cast<uint8_t*>(fixed), kStaticBytes, ~first}};
  // Shared memory outlasts a launch, so first make every cell wrong.
  for (const Region& region : regions) region.fill(~0u);
  if (!kOmit) {
    for (const Region& region : regions) region.fill(0);
  }
  __syncthreads();
  uint32_t right = 0;
  uint32_t sum = 0;
  for (const Region& region : regions) region.check(right, sum);

  uint32_t* const row = out + blockInGrid() * (kBlockWords + kThreadWords * threadsInBlock());
  if (threadInBlock() == threadsInBlock() - 1) describeBlock(row);
  uint32_t* const mine = row + kBlockWords + kThreadWords * threadInBlock();
  mine[0] = first ^ (threadIdx.x | threadIdx.y << 11 | threadIdx.z << 22);
  put(mine + 1, READ_SPECIAL_REGISTER(laneid), right, sum);
}

KERNEL __launch_bounds__(1024) k_identity(uint32_t* out, uint32_t salt, uint32_t dynamicBytes) {
  identify<0>(out, salt, dynamicBytes, nullptr);
}

KERNEL __launch_bounds__(1024)
    k_identity_static(uint32_t* out, uint32_t salt, uint32_t dynamicBytes) {
  __shared__ uint32_t fixed[1024];
  identify<sizeof fixed>(out, salt, dynamicBytes, fixed);
}
