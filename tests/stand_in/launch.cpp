#include <algorithm>
#include <span>
#include <utility>

#include <sys/mman.h>
#include <unistd.h>

#include "support/descriptor.h"
#include "support/dim3.h"
#include "tests/stand_in/kernel.h"

namespace {

namespace stand_in = gb10::stand_in;
using gb10::Dim3;
using stand_in::attribute;

/// The largest that a GB10 is known to take, so the non-portable attribute changes nothing here.
constexpr int kLargestCluster = 8;

/// What the next cuCtxSynchronize does.
std::string pendingAction;

Dim3 dim3Of(const gb10::KernelInfo::Shape& shape) { return {shape[0], shape[1], shape[2]}; }

struct Launch {
  Launch(const CUlaunchConfig& config, CUfunction kernel)
      : function(*kernel),
        grid(config.gridDimX, config.gridDimY, config.gridDimZ),
        block(config.blockDimX, config.blockDimY, config.blockDimZ),
        sharedBytes(config.sharedMemBytes) {
    if (function.info.requiredCluster) cluster = dim3Of(*function.info.requiredCluster);
    for (const CUlaunchAttribute& given : std::span(config.attrs, config.numAttrs)) {
      if (given.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) cooperative = given.value.cooperative != 0;
      if (given.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
      cluster = {given.value.clusterDim.x, given.value.clusterDim.y, given.value.clusterDim.z};
    }
  }

  int residentBlocks() const {
    return function.residentBlocks(block.count(), sharedBytes) *
           attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  bool hasLegalCluster() const {
    const auto& required = function.info.requiredCluster;
    return cluster.count() >= 1 && cluster.count() <= kLargestCluster &&
           (!required || cluster == dim3Of(*required));
  }

  CUresult check() const {
    const auto fits = [](Dim3 extent, CUdevice_attribute limitOfX) {
      const auto limit = [&](int axis) {
        return static_cast<unsigned>(attribute(static_cast<CUdevice_attribute>(limitOfX + axis)));
      };
      return extent.count() > 0 && extent.x <= limit(0) && extent.y <= limit(1) &&
             extent.z <= limit(2);
    };
    const gb10::KernelInfo& info = function.info;
    if (!fits(grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) ||
        !fits(block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X) ||
        std::cmp_greater(block.count(), attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)) ||
        (info.requiredBlock && block != dim3Of(*info.requiredBlock)) ||
        (info.maxBlock && block.count() > dim3Of(*info.maxBlock).count()) ||
        sharedBytes > function.dynamicSharedLimit) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    if (residentBlocks() == 0) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if (!hasLegalCluster() || grid.x % cluster.x != 0 || grid.y % cluster.y != 0 ||
        grid.z % cluster.z != 0) {
      return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
    const bool isTooLarge = cooperative && std::cmp_greater(grid.count(), residentBlocks());
    return isTooLarge ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE : CUDA_SUCCESS;
  }

  const CUfunc_st& function;
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  int64_t sharedBytes;
  bool cooperative = false;
};

/// The system refuses to write from an unmapped address, where a read would crash this process.
bool isMapped(const void* address) {
  const gb10::Descriptor sink(memfd_create("stand-in", MFD_CLOEXEC));
  return write(sink.get(), address, 1) == 1;
}

void runBaseline(uint32_t* out, unsigned threads, const std::string& action) {
  if ((action == "overread" && !isMapped(out + threads)) ||
      (action == "underread" && !isMapped(out - 1))) {
    stand_in::fault() = CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  if (action == "vectors" && reinterpret_cast<uintptr_t>(out) % 16 != 0)
    stand_in::fault() = CUDA_ERROR_MISALIGNED_ADDRESS;
  if (action == "idle") return;
  for (unsigned thread = 0; thread < threads; ++thread) out[thread] = 2 * thread + 1;
  if (action == "overrun") out[threads] = 0;
  if (action == "wrong" || (action == "flaky" && stand_in::isFirstTime("flake")))
    ++out[threads - 1];
}

}  // namespace

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void**) {
  if (const CUresult result = stand_in::admit("cuLaunchKernelEx")) return result;
  const Launch launch(*config, function);
  const std::string action = stand_in::scripted("block" + std::to_string(launch.block.x));
  if (action == "accept") return CUDA_SUCCESS;
  if (const CUresult result = launch.check()) return result;
  if (std::isdigit(action[0]) != 0) return stand_in::perform(action);
  if (stand_in::isCaptured(config->hStream)) return CUDA_SUCCESS;
  pendingAction = stand_in::hasHappened("break") ? "fault" : action;
  stand_in::runHealthKernel(function->info.name, *config, parameters);
  stand_in::runDependentGrid(function->info.name, *config, parameters);
  if (function->info.name == "k_baseline") {
    stand_in::log("baseline grid " + launch.grid.text() + " block " + launch.block.text() +
                  " cluster " + launch.cluster.text() + " shared " +
                  std::to_string(launch.sharedBytes));
    runBaseline(*static_cast<uint32_t**>(parameters[0]), launch.block.x, action);
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  const std::string action = std::exchange(pendingAction, {});
  if (action == "break") stand_in::isFirstTime("break");
  if (action == "fault" || action == "break") stand_in::fault() = CUDA_ERROR_LAUNCH_FAILED;
  stand_in::perform(action);
  return stand_in::admit("cuCtxSynchronize");
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  *blocks = function->residentBlocks(threads, sharedBytes);
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction function,
                                            const CUlaunchConfig* config) {
  if (const CUresult result = stand_in::admit("cuOccupancyMaxPotentialClusterSize")) return result;
  *size = Launch(*config, function).residentBlocks() > 0 ? kLargestCluster : 0;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                      const CUlaunchConfig* config) {
  const Launch launch(*config, function);
  if (!launch.hasLegalCluster()) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  *clusters = launch.residentBlocks() / static_cast<int>(launch.cluster.count());
  return CUDA_SUCCESS;
}
