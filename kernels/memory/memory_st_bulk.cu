#include "memory_access.cuh"

KERNEL k_clear(const uint32_t* in, uint32_t words, uint32_t offset, uint64_t bytes, uint32_t* out) {
  clearRange(in, words, out, [&](uint32_t start) {
    asm volatile("st.bulk.weak.shared::cta [%0], %1, 0;"
                 :
                 : "r"(start + offset), "l"(bytes)
                 : "memory");
  });
}
