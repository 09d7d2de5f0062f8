#include <array>
#include <span>
#include <utility>

#include "support/dim3.h"
#include "tests/stand_in/kernel.h"

namespace {

namespace stand_in = gb10::stand_in;
using gb10::Dim3;
using stand_in::attribute;
using stand_in::isMapped;

/// What the next cuCtxSynchronize does.
std::string pendingAction;
uint32_t launches = 0;

struct Launch {
  Launch(const CUlaunchConfig& config, CUfunction kernel)
      : function(*kernel),
        planned{.grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                .sharedBytes = config.sharedMemBytes} {
    for (const CUlaunchAttribute& given : std::span(config.attrs, config.numAttrs)) {
      if (given.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        planned.cooperative = given.value.cooperative != 0;
      if (given.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
      planned.cluster = {given.value.clusterDim.x, given.value.clusterDim.y,
                         given.value.clusterDim.z};
    }
  }

  Dim3 cluster() const { return clusterOf(function.info, planned); }

  int residentBlocks() const {
    return function.residentBlocks(planned.block.count(), planned.sharedBytes) *
           attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  }

  CUresult check() const {
    if (std::cmp_greater(planned.sharedBytes, function.dynamicSharedLimit))
      return CUDA_ERROR_INVALID_VALUE;
    const auto refusal =
        stand_in::rules().refusalOf(function.info, planned, function.largestCluster());
    constexpr std::array kErrors = {CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                                    CUDA_ERROR_INVALID_CLUSTER_SIZE,
                                    CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE};
    return refusal ? kErrors.at(static_cast<size_t>(refusal->error)) : CUDA_SUCCESS;
  }

  const CUfunc_st& function;
  gb10::PlannedLaunch planned;
};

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
  CUdeviceptr start = 0;
  if (size_t bytes = 0;
      stand_in::scripted("mapped") == "wrong" &&
      cuMemGetAddressRange(&start, &bytes, reinterpret_cast<CUdeviceptr>(out)) != CUDA_SUCCESS)
    ++out[0];
  if (action == "scatter") out[0] += ++launches;
  if (action == "wrong" || (action == "flaky" && stand_in::isFirstTime("flake")))
    ++out[threads - 1];
}

CUresult enqueue(const CUlaunchConfig* config, CUfunction function, void** parameters) {
  if (stand_in::runHelperKernel(function->info.name, *config, parameters)) return stand_in::fault();
  if (const CUresult result = stand_in::admit("cuLaunchKernelEx")) return result;
  const Launch launch(*config, function);
  const std::string action = stand_in::scripted("block" + std::to_string(launch.planned.block.x));
  if (action == "accept") return CUDA_SUCCESS;
  if (const CUresult result = launch.check()) return result;
  if (std::isdigit(action[0]) != 0) return stand_in::perform(action);
  if (!function->keptAs.empty())
    stand_in::log("launched " + function->info.name + ' ' + function->keptAs);
  if (stand_in::isCaptured(config->hStream)) return CUDA_SUCCESS;
  pendingAction = stand_in::hasHappened("break") ? "fault" : action;
  stand_in::runHealthKernel(function->info.name, *config, parameters);
  stand_in::runUnitsKernel(function->info.name, *config, parameters);
  stand_in::runGuardedKernel(function->info.name, *config, parameters);
  stand_in::runDependentGrid(function->info.name, *config, parameters);
  if (function->info.name == "k_baseline") {
    stand_in::log("baseline grid " + launch.planned.grid.text() + " block " +
                  launch.planned.block.text() + " cluster " + launch.cluster().text() + " shared " +
                  std::to_string(launch.planned.sharedBytes));
    runBaseline(*static_cast<uint32_t**>(parameters[0]), launch.planned.block.x,
                stand_in::goesWrong(action, *function, config->hStream) ? "wrong" : action);
  }
  if (function->info.name == "k_indirect")
    runBaseline(**static_cast<uint32_t***>(parameters[0]), launch.planned.block.x, action);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters,
                          void** extra) {
  return stand_in::traced("cuLaunchKernelEx", {config, function, parameters, extra},
                          [&] { return enqueue(config, function, parameters); });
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
  *size = Launch(*config, function).residentBlocks() > 0 ? function->largestCluster() : 0;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                      const CUlaunchConfig* config) {
  const Launch launch(*config, function);
  if (stand_in::rules().refusalOfCluster(function->info, launch.planned,
                                         function->largestCluster()))
    return CUDA_ERROR_INVALID_CLUSTER_SIZE;
  *clusters = launch.residentBlocks() / static_cast<int>(launch.cluster().count());
  return CUDA_SUCCESS;
}
