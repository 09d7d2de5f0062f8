// A CUDA program for the stand-in driver to run under `capture`. Each argument is one step.

#include <csignal>
#include <cstdio>
#include <map>

#include <fmt/core.h>

#include "fixtures/driver/device.h"
#include "fixtures/driver/module.h"
#include "fixtures/driver/stream.h"
#include "fixtures/toolchain/nvrtc.h"

namespace gb10 {
namespace {

constexpr size_t kBytes = 4096;

/// Two values of `variant` give two images whose kernels have the same names.
std::string imageOf(int variant) {
  const std::string text = fmt::format(R"(
      extern "C" __global__ void k_baseline(int* out) {{ out[threadIdx.x] = 2 * threadIdx.x + {}; }}
      extern "C" __global__ void k_indirect(int** out) {{ (*out)[threadIdx.x] = 2 * threadIdx.x + 1; }})",
                                       variant);
  // Past the cache, as a program's own call of NVRTC is.
  return compileCuda({.name = "k.cu", .text = text, .isCached = false}, Target{121}, {}).image;
}

CUdeviceptr allocate(size_t bytes = kBytes, uint32_t word = 0) {
  CUdeviceptr memory = 0;
  GB10_CUDA(cuMemAlloc, &memory, bytes);
  GB10_CUDA(cuMemsetD32, memory, word, bytes / 4);
  return memory;
}

void takeSteps(const std::vector<std::string>& steps) {
  const Device device(0);
  Module module(asBytes(imageOf(1)));
  const auto launch = [&](CUdeviceptr out, const char* name = "k_baseline",
                          CUstream stream = nullptr) {
    module.function(name).enqueue({.block = 33, .stream = stream}, {out});
  };
  std::optional<Module> twin;
  const std::map<std::string, std::function<void()>> kinds = {
      {"plain", [&] { launch(allocate(kBytes, 0x5ec2e7ed)); }},
      {"large", [&] { launch(allocate(8 << 20)); }},
      {"twin",
       [&] {
         twin.emplace(asBytes(imageOf(3)))
             .function("k_baseline")
             .enqueue({.block = 33}, {allocate()});
       }},
      {"indirect",
       [&] {
         const CUdeviceptr table = allocate();
         const CUdeviceptr out = allocate();
         GB10_CUDA(cuMemcpyHtoD, table, &out, sizeof out);
         launch(table, "k_indirect");
       }},
      {"pinned",
       [&] {
         void* memory = nullptr;
         GB10_CUDA(cuMemHostAlloc, &memory, kBytes, 0);
         launch(reinterpret_cast<CUdeviceptr>(memory));
       }},
      {"pageable", [&] { launch(reinterpret_cast<CUdeviceptr>(Bytes(kBytes).data())); }},
      {"managed",
       [&] {
         CUdeviceptr memory = 0;
         GB10_CUDA(cuMemAllocManaged, &memory, kBytes, CU_MEM_ATTACH_GLOBAL);
         launch(memory);
       }},
      {"graph",
       [&] {
         const Stream stream = makeStream();
         const CUdeviceptr out = allocate();
         capture(stream, [&] { launch(out, "k_baseline", stream.get()); });
       }},
      {"print", [] { std::puts("the program's own output"); }},
      {"die", [] { std::raise(SIGKILL); }}};
  for (const std::string& step : steps) kinds.at(step)();
}

}  // namespace
}  // namespace gb10

int main(int argc, char** argv) {
  try {
    gb10::takeSteps({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 9;
  }
}
