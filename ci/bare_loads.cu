// The plainest fast loads, with no checks: the baseline of ci/bench-health.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void fill(unsigned* words) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  words[index] = index * 0x9E3779B1 ^ index >> 7;
}

template <int kLoads>
__global__ void readAll(const uint4* from, unsigned* never) {
  unsigned sum = 0;
  for (int load = 0; load < kLoads; ++load) {
    const uint4 words = from[(blockIdx.x * kLoads + load) * blockDim.x + threadIdx.x];
    sum ^= words.x ^ words.y ^ words.z ^ words.w;
  }
  if (sum == 0x12345678) *never = sum;
}

template <int kLoads>
__global__ void copyAll(const uint4* __restrict__ from, uint4* __restrict__ to) {
  for (int load = 0; load < kLoads; ++load) {
    const unsigned index = (blockIdx.x * kLoads + load) * blockDim.x + threadIdx.x;
    to[index] = from[index];
  }
}

constexpr int kSteps = 4096;
constexpr int kChains = 8;

__global__ void multiply(float* out) {
  constexpr unsigned kOnes = 0x3F803F80;
  float sums[kChains][4];
  for (int chain = 0; chain < kChains; ++chain) {
    for (float& sum : sums[chain]) sum = chain;
  }
  for (int step = 0; step < kSteps; ++step) {
#pragma unroll
    for (float(&sum)[4] : sums) {
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %4, %4, %4}, "
          "{%4, %4}, {%0, %1, %2, %3};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "r"(kOnes));
    }
  }
  float all = 0;
  for (const float(&sum)[4] : sums) all += sum[0] + sum[1] + sum[2] + sum[3];
  out[blockIdx.x * blockDim.x + threadIdx.x] = all;
}

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

// `amount` in a nanosecond, by the median of 31 runs.
template <class Work>
double rateOf(double amount, Work work) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> milliseconds(31);
  for (float& time : milliseconds) {
    // An untimed run keeps the GPU busy while the timed one is submitted.
    work();
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaGetLastError());
    check(cudaEventElapsedTime(&time, start, stop));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return amount / milliseconds[milliseconds.size() / 2] / 1e6;
}

int main() {
  constexpr size_t kBytes = size_t{1} << 30;
  constexpr unsigned kBlocks = kBytes / 16 / 256;
  uint4 *from, *to;
  int sms = 0;
  check(cudaMalloc(&from, kBytes));
  check(cudaMalloc(&to, kBytes / 2));
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  auto* const words = reinterpret_cast<unsigned*>(to);
  fill<<<4 * kBlocks, 256>>>(reinterpret_cast<unsigned*>(from));
  std::printf("read_gb_s %.0f\n",
              std::max({rateOf(kBytes, [&] { readAll<2><<<kBlocks / 2, 256>>>(from, words); }),
                        rateOf(kBytes, [&] { readAll<4><<<kBlocks / 4, 256>>>(from, words); }),
                        rateOf(kBytes, [&] { readAll<8><<<kBlocks / 8, 256>>>(from, words); })}));
  std::printf(
      "copy_gb_s %.0f\n",
      std::max(
          {rateOf(kBytes, [&] { cudaMemcpyAsync(to, from, kBytes / 2, cudaMemcpyDeviceToDevice); }),
           rateOf(kBytes, [&] { copyAll<1><<<kBlocks / 2, 256>>>(from, to); }),
           rateOf(kBytes, [&] { copyAll<4><<<kBlocks / 8, 256>>>(from, to); })}));
  const double operations = 16.0 * sms * kSteps * kChains * 2 * 16 * 8 * 16;
  std::printf("mma_bf16_tflop_s %.0f\n", rateOf(operations / 1000, [&] {
                multiply<<<sms, 512>>>(reinterpret_cast<float*>(to));
              }));
}
