#pragma once

// What `inspect` found, between the file and the two ways to print it.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fixtures/cubin/image.h"

namespace gb10 {

struct InspectedKernel {
  KernelInfo info;
  std::vector<std::string> limitsPassed;
};

struct InspectedImage {
  GpuImage image;
  /// Set only with --for.
  std::optional<std::string> refusal;
  /// Every kernel with --kernels; otherwise only those that are past a limit.
  std::vector<InspectedKernel> kernels;
};

struct Inspection {
  std::string file;
  std::string_view format;
  uint32_t modules = 0;
  uint64_t unknownEntries = 0;
  std::vector<InspectedImage> images;
  bool listsImages = false;
  bool listsKernels = false;
  /// The device of --for.
  std::optional<Target> device;
  /// The most shared memory of a block on it, if that is known.
  std::optional<unsigned> sharedLimit;
  /// The modules with an image that the device loads.
  uint32_t loadableModules = 0;
  /// Those of them where that image is a cubin, which the driver prefers to PTX.
  std::set<uint32_t> modulesWithCubin;
};

void printAsText(const Inspection& inspection);
void printAsJson(const Inspection& inspection);

}  // namespace gb10
