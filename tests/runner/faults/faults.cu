// Goes wrong on purpose, to show on a real GPU that each mishap costs one case.
extern "C" __global__ void k_mishap(unsigned* out, unsigned mishap) {
  if (mishap == 1) __trap();
  if (mishap == 3) *reinterpret_cast<volatile unsigned*>(reinterpret_cast<char*>(out) + mishap) = 0;
  if (mishap == 5) {
    constexpr long long kCyclesOfAFewSeconds = 7'000'000'000;
    for (const long long start = clock64(); clock64() - start < kCyclesOfAFewSeconds;) {
    }
  }
  out[threadIdx.x] = threadIdx.x;
}
