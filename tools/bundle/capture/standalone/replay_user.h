// What the repro.cpp of a user's kernel needs besides replay.h: the conditions that it runs under.
#pragma once

#include "replay.h"

namespace replay {

inline void setUp(CUresult result) {
  if (result != CUDA_SUCCESS) finish(kCannotRun, "cannot set the case up: " + nameOf(result));
}

inline int deviceAttribute(CUdevice_attribute which) {
  CUdevice device = 0;
  int number = 0;
  setUp(cuCtxGetDevice(&device));
  setUp(cuDeviceGetAttribute(&number, which, device));
  return number;
}

/// Leaves `word` all over the shared memory of every SM, and starts the clock of the next launch.
inline void fillSharedMemory(const char* image, unsigned word) {
  static const Data cubin = file(image);
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  const int bytes = deviceAttribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  const unsigned blocks = 2 * deviceAttribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  unsigned words = bytes / 4;
  std::array<void*, 2> arguments = {&word, &words};
  const CUlaunchConfig config = {blocks, 1, 1, 1024, 1, 1, 4 * words, nullptr, nullptr, 0};
  setUp(cuModuleLoadDataEx(&module, cubin.bytes.data(), 0, nullptr, nullptr));
  setUp(cuModuleGetFunction(&kernel, module, "k_fill_shared"));
  setUp(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
  setUp(cuLaunchKernelEx(&config, kernel, arguments.data(), nullptr));
  setUp(cuCtxSynchronize());
  alarm(theCase.timeoutSeconds);
}

/// A stream that runs on one group of SMs, of those that the device splits into.
inline CUstream streamOnGroup(unsigned leastSize, unsigned index) {
  CUdevice device = 0;
  CUdevResource whole{};
  setUp(cuCtxGetDevice(&device));
  setUp(cuDeviceGetDevResource(device, &whole, CU_DEV_RESOURCE_TYPE_SM));
  unsigned count = whole.sm.smCount;
  std::vector<CUdevResource> groups(count);
  setUp(cuDevSmResourceSplitByCount(
      groups.data(), &count, &whole, nullptr,
      leastSize < 8 ? CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING : 0, leastSize));
  if (index >= count) finish(kCannotRun, "this GPU has too few SMs");
  CUdevResourceDesc description = nullptr;
  CUgreenCtx context = nullptr;
  CUstream stream = nullptr;
  setUp(cuDevResourceGenerateDesc(&description, &groups[index], 1));
  setUp(cuGreenCtxCreate(&context, description, device, CU_GREEN_CTX_DEFAULT_STREAM));
  setUp(cuGreenCtxStreamCreate(&stream, context, CU_STREAM_NON_BLOCKING, 0));
  return stream;
}

/// Code that does not use a variable may lack it, and then any memory will do.
inline CUdeviceptr variable(const Module& module, const char* name, size_t size) {
  CUdeviceptr address = 0;
  return cuModuleGetGlobal(&address, nullptr, module.handle, name) == CUDA_SUCCESS ? address
                                                                                   : allocate(size);
}

inline CUdeviceptr onDevice(const Data& data) {
  const CUdeviceptr address = allocate(data.bytes.size());
  upload(address, data);
  return address;
}

}  // namespace replay
