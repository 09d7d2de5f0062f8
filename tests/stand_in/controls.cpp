// What the controls of a user's case need: shared memory that keeps a word, and groups of SMs.

#include <algorithm>
#include <map>

#include "tests/stand_in/kernel.h"

struct CUgreenCtx_st {
  unsigned firstSm;
};

namespace {

constexpr unsigned kBadSm = 6;

uint32_t sharedWord = 0;
std::map<CUstream, unsigned> firstSmOf;

}  // namespace

bool gb10::stand_in::runHelperKernel(const std::string& name, const CUlaunchConfig& config,
                                     void** parameters) {
  if (name == "k_fill_shared") sharedWord = *static_cast<uint32_t*>(parameters[0]);
  if (name == "k_note_sm") {
    for (unsigned block = 0; block < config.gridDimX; ++block)
      (*static_cast<uint32_t**>(parameters[0]))[block] = firstSmOf.at(config.hStream) + block % 2;
  }
  return name == "k_fill_shared" || name == "k_note_sm";
}

bool gb10::stand_in::goesWrong(const std::string& action, const CUfunc_st& function,
                               CUstream stream) {
  return (action == "uninitialised" && sharedWord != 0) ||
         (action == "miscompiled" && function.isOptimised) ||
         (action == "bad_group" && (stream == nullptr || firstSmOf.at(stream) == kBadSm));
}

CUresult cuDeviceGetDevResource(CUdevice, CUdevResource* resource, CUdevResourceType) {
  resource->sm.smCount = gb10::stand_in::attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return gb10::stand_in::admit("cuDeviceGetDevResource");
}

CUresult cuDevSmResourceSplitByCount(CUdevResource* groups, unsigned* count,
                                     const CUdevResource* whole, CUdevResource*, unsigned,
                                     unsigned size) {
  *count = std::min(*count, whole->sm.smCount / size);
  for (unsigned index = 0; index < *count; ++index) {
    groups[index].sm.smCount = size;
    groups[index]._internal_padding[0] = index * size;
  }
  return CUDA_SUCCESS;
}

CUresult cuDevResourceGenerateDesc(CUdevResourceDesc* description, CUdevResource* resource,
                                   unsigned) {
  *description = reinterpret_cast<CUdevResourceDesc>(resource);
  return CUDA_SUCCESS;
}

CUresult cuGreenCtxCreate(CUgreenCtx* context, CUdevResourceDesc description, CUdevice, unsigned) {
  *context = new CUgreenCtx_st{reinterpret_cast<CUdevResource*>(description)->_internal_padding[0]};
  return CUDA_SUCCESS;
}

CUresult cuGreenCtxStreamCreate(CUstream* stream, CUgreenCtx context, unsigned flags, int) {
  const CUresult result = cuStreamCreate(stream, flags);
  firstSmOf[*stream] = context->firstSm;
  return result;
}

CUresult cuGreenCtxDestroy(CUgreenCtx context) {
  delete context;
  return CUDA_SUCCESS;
}
