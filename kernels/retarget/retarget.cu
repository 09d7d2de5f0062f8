// Each define selects one kernel, so that a cubin's machine code is that kernel's alone.
#include "common.cuh"

#if defined(BASELINE)

KERNEL k_baseline(int* out) { out[threadIdx.x] = 2 * threadIdx.x + 1; }

#elif defined(MARKER)

KERNEL k_marker(uint32_t* out) { out[threadIdx.x] = threadIdx.x ^ MARKER; }

#elif defined(REDUCE)

// Shared memory, a block barrier and shuffles: each thread's word plus the sum of the next warp's.
KERNEL k_reduce(const uint32_t* in, uint32_t* out) {
  __shared__ uint32_t sums[32];
  const uint32_t warp = threadIdx.x / 32;
  if (threadIdx.x < 32) sums[threadIdx.x] = kPoison;
  __syncthreads();
  uint32_t sum = in[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) sums[warp] = sum;
  __syncthreads();
  out[threadIdx.x] = in[threadIdx.x] + sums[(warp + 1) % (blockDim.x / 32)];
}

#elif defined(TABLE)

__constant__ uint32_t kPrimes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

KERNEL k_table(const uint32_t* in, uint32_t* out) {
  const uint32_t word = in[threadIdx.x];
  out[threadIdx.x] = word * kPrimes[word % 8];
}

#elif defined(FP64)

KERNEL k_fp64(const double* in, double* out, double point) {
  double value = 0;
  for (int term = 0; term < 8; ++term) value = __fma_rn(value, point, in[8 * threadIdx.x + term]);
  out[threadIdx.x] = value;
}

#elif defined(MMA)

// One warp multiplies 8x16 bytes in rows by 16x8 bytes in columns.
KERNEL k_mma(const uint32_t* a, const uint32_t* b, uint32_t* out) {
  uint32_t first = 0;
  uint32_t second = 0;
  asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+r"(first), "+r"(second)
      : "r"(a[threadIdx.x]), "r"(b[threadIdx.x]));
  out[2 * threadIdx.x] = first;
  out[2 * threadIdx.x + 1] = second;
}

#elif defined(TCGEN05)

// One whole warp allocates tensor memory, and passes a word a thread through it.
KERNEL k_tcgen05(const uint32_t* in, uint32_t* out) {
  __shared__ uint32_t allocation;
  asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;"
               :
               : "r"(sharedAddress(&allocation))
               : "memory");
  asm volatile("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;");
  asm volatile("tcgen05.fence::before_thread_sync;" ::: "memory");
  __syncthreads();
  asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
  const uint32_t columns = allocation;
  asm volatile("tcgen05.st.sync.aligned.32x32b.x1.b32 [%0], {%1};"
               :
               : "r"(columns), "r"(in[threadIdx.x]));
  asm volatile("tcgen05.wait::st.sync.aligned;" ::: "memory");
  uint32_t word;
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x1.b32 {%0}, [%1];" : "=r"(word) : "r"(columns));
  asm volatile("tcgen05.wait::ld.sync.aligned;" : "+r"(word) : : "memory");
  out[threadIdx.x] = word;
  asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" : : "r"(columns));
}

#endif
