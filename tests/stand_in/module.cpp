#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include <unistd.h>

#include "support/error.h"
#include "support/text.h"
#include "tests/stand_in/kernel.h"

namespace {

using gb10::stand_in::admit;
using gb10::stand_in::attribute;
using gb10::stand_in::product;

CUfunc_st functionOf(const gb10::KernelInfo& info) {
  return {info, attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK) -
                    static_cast<int64_t>(info.staticSharedBytes)};
}

std::string directive(std::string_view ptx, std::string_view name) {
  const size_t start = ptx.find(name);
  if (start == ptx.npos) throw gb10::InputError("no PTX");
  const std::string_view rest = ptx.substr(start + name.size());
  return std::string(gb10::trimmed(rest.substr(0, rest.find_first_of(",\n"))));
}

CUresult load(CUmod_st& module, const void* image) {
  const gb10::ByteView bytes = gb10::cubinAt(image);
  if (bytes.empty()) {
    const std::string_view ptx = static_cast<const char*>(image);
    module.isPtx = true;
    if (std::stod(directive(ptx, ".version")) > gb10::stand_in::scriptedNumber("ptx", 9.0))
      return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    const gb10::Target target = gb10::Target::parse(directive(ptx, ".target"));
    return gb10::whyPtxIsRefused(target, product().sm) ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS;
  }
  const gb10::CubinInfo cubin = gb10::readCubin(bytes);
  if (gb10::whyCubinIsRefused(cubin.target, product().sm)) return CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (!cubin.syscallImports.empty()) gb10::stand_in::log("syscalls " + std::to_string(getpid()));
  const std::string keptAs =
      gb10::stand_in::scripted("cubins") == "keep" ? gb10::stand_in::keep(bytes) : "";
  for (const gb10::KernelInfo& kernel : cubin.kernels) {
    CUfunc_st& function = module.functions[kernel.name] = functionOf(kernel);
    function.keptAs = keptAs;
    function.isOptimised = !gb10::contains(gb10::asText(bytes), "-O 0 ");
  }
  gb10::stand_in::traceCubin(bytes);
  return CUDA_SUCCESS;
}

}  // namespace

// No GB10 is known to take more than the portable size.
unsigned CUfunc_st::largestCluster() const {
  return takesLargeClusters && product().sm == 90 ? 16 : gb10::LaunchRules::kPortableCluster;
}

int CUfunc_st::residentBlocks(uint64_t threads, uint64_t dynamicSharedBytes) const {
  if (std::cmp_greater(dynamicSharedBytes, dynamicSharedLimit)) return 0;
  return static_cast<int>(
      gb10::stand_in::rules().residentBlocks(info, threads, dynamicSharedBytes));
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
  return gb10::stand_in::traced("cuModuleLoadDataEx", {module, image}, [&] {
    if (const CUresult result = admit("cuModuleLoadDataEx")) return result;
    auto loaded = std::make_unique<CUmod_st>();
    try {
      if (const CUresult result = load(*loaded, image)) return result;
    } catch (const gb10::InputError&) {
      return CUDA_ERROR_INVALID_IMAGE;
    }
    *module = loaded.release();
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  *module = function->module;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  *name = function->info.name.c_str();
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (module->isPtx) module->functions.emplace(name, functionOf({.name = name}));
  if (!module->functions.contains(name)) return CUDA_ERROR_NOT_FOUND;
  *function = &module->functions.at(name);
  (*function)->module = module;
  const bool isForeign = !module->isPtx &&
                         gb10::stand_in::rules().whyLookupIsRefused((*function)->info) &&
                         !(*function)->info.parameters.empty();
  return isForeign ? CUDA_ERROR_NOT_SUPPORTED : admit("cuModuleGetFunction");
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) {
  if (index >= function->info.parameters.size()) return CUDA_ERROR_INVALID_VALUE;
  *offset = function->info.parameters[index].offset;
  *size = function->info.parameters[index].size;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  const std::map<CUfunction_attribute, int64_t> values = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, gb10::stand_in::rules().maxThreads(function->info)},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function->info.staticSharedBytes},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, function->info.registers},
      {CU_FUNC_ATTRIBUTE_BINARY_VERSION, product().sm},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function->dynamicSharedLimit}};
  *value = values.contains(which) ? static_cast<int>(values.at(which)) : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
    if (value < 0 || gb10::stand_in::rules().refusalOfSharedMemory(function->info, value))
      return CUDA_ERROR_INVALID_VALUE;
    function->dynamicSharedLimit = value;
  }
  if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
    function->takesLargeClusters = value != 0;
  return admit("cuFuncSetAttribute");
}
