#include "health_memory.cuh"

__device__ inline uint64_t firstPair() {
  return uint64_t{blockIdx.x} * (kRowBytes / sizeof(WordPair)) + threadIdx.x;
}

KERNEL k_write_pass(WordPair* memory, Pass pass) {
  if (!kOmit) writeShare(memory, firstPair(), kRowThreads, pass);
}

KERNEL k_check_pass(const WordPair* memory, Pass pass, MemoryLog* log) {
  checkShare(memory, firstPair(), kRowThreads, pass, log);
  if (threadIdx.x == 0) countUp(log->checkedRows);
}
