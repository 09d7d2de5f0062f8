// What the suite runs beside a user's kernel.

/// A block that takes all of an SM's shared memory leaves `word` in all of it.
extern "C" __global__ void k_fill_shared(unsigned word, unsigned words) {
  extern __shared__ volatile unsigned shared[];
  for (unsigned index = threadIdx.x; index < words; index += blockDim.x) shared[index] = word;
  // A block that ended at once would leave its SM to the next, and another SM would get none.
  __nanosleep(4000);
}

extern "C" __global__ void k_note_sm(unsigned* sms) {
  asm("mov.u32 %0, %%smid;" : "=r"(sms[blockIdx.x]));
}
