#include "memory_access.cuh"

VECTOR_KERNEL(v2_b16, "v2.b16", uint16_t, "h", 2, ANYWHERE)
VECTOR_KERNEL(v4_b16, "v4.b16", uint16_t, "h", 4, ANYWHERE)
VECTOR_KERNEL(v2_b32, "v2.b32", uint32_t, "r", 2, ANYWHERE)
VECTOR_KERNEL(v4_b32, "v4.b32", uint32_t, "r", 4, ANYWHERE)
VECTOR_KERNEL(v2_b64, "v2.b64", uint64_t, "l", 2, ANYWHERE)

// The control of st.bulk.
KERNEL k_clear(const uint32_t* in, uint32_t words, uint32_t offset, uint64_t bytes, uint32_t* out) {
  clearRange(in, words, out, [&](uint32_t start) {
    for (uint32_t byte = 0; byte < bytes; byte += 8) {
      asm volatile("st.shared.b64 [%0], 0;" : : "r"(start + offset + byte) : "memory");
    }
  });
}
