// What the suite `runtime` needs besides pitched.cpp: module variables, and a kernel that faults.

#include <cctype>
#include <cstdio>
#include <map>

#include "kernels/runtime/runtime_constants.h"
#include "kernels/runtime/runtime_faults.h"
#include "tests/stand_in/stand_in.h"

namespace {

CUresult runThread(const uint32_t* in, uint32_t* out, unsigned thread, bool prints) {
  if (reinterpret_cast<uintptr_t>(out) % sizeof *out != 0) return CUDA_ERROR_MISALIGNED_ADDRESS;
  if (!gb10::stand_in::isMapped(in) || !gb10::stand_in::isMapped(out))
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  if (in[thread] == gb10::runtime::kWordThatTraps) return CUDA_ERROR_LAUNCH_FAILED;
  if (in[thread] == gb10::runtime::kWordThatFailsAssert) {
    if (prints)
      std::fprintf(stderr, "thread: [%u,0,0] Assertion `word != kWordThatFailsAssert` failed.\n",
                   thread);
    return CUDA_ERROR_ASSERT;
  }
  out[thread] = ~in[thread];
  return CUDA_SUCCESS;
}

}  // namespace

void gb10::stand_in::runGuardedKernel(const std::string& name, const CUlaunchConfig& config,
                                      void** parameters) {
  const std::string rule = scripted("faults");
  if (name != "k_guarded" || rule.empty()) return;
  for (unsigned thread = 0; thread < config.blockDimX && fault() == CUDA_SUCCESS; ++thread) {
    const CUresult result =
        runThread(*static_cast<uint32_t**>(parameters[0]), *static_cast<uint32_t**>(parameters[1]),
                  thread, rule != "mute");
    if (result == CUDA_SUCCESS || rule == "unnoticed") continue;
    fault() = std::isdigit(rule[0]) != 0 ? perform(rule) : result;
  }
}

CUresult cuMemAllocHost(void** memory, size_t bytes) { return cuMemHostAlloc(memory, bytes, 0); }

// Any name is found, starts as zeros, and is the same in every module.
CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule, const char* name) {
  static std::map<std::string, gb10::runtime::Table<gb10::runtime::kConstantBytes>> variables;
  *address = reinterpret_cast<CUdeviceptr>(&variables[name]);
  if (bytes != nullptr) *bytes = sizeof variables[name];
  return gb10::stand_in::admit("cuModuleGetGlobal");
}
