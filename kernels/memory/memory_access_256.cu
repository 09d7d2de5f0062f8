#include "memory_access.cuh"

VECTOR_KERNEL(v8_b32, "v8.b32", uint32_t, "r", 8, IN_GLOBAL)
VECTOR_KERNEL(v4_b64, "v4.b64", uint64_t, "l", 4, IN_GLOBAL)
