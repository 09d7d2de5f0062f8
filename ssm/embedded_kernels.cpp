#include "ssm/embedded_kernels.h"

#include <map>
#include <mutex>

#include <dlfcn.h>

// The section is the one in which cuobjdump and `gb10-cts inspect` look.
asm(R"(
  .pushsection .nv_fatbin, "a"
  .balign 16
gb10cts_ssm_fatbin:
  .incbin ")" GB10_CTS_SSM_FATBIN R"("
  .popsection
)");
extern "C" __attribute__((visibility("hidden"))) const unsigned char gb10cts_ssm_fatbin[];

namespace gb10 {
namespace {

// None of these names has a versioned form in cuda.h.
#define GB10_ENTRY(name) decltype(&::name) name = find<decltype(&::name)>(#name)

struct Driver {
  template <class Entry>
  Entry find(const char* name) {
    void* const symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
    if (symbol == nullptr) isComplete = false;
    return reinterpret_cast<Entry>(symbol);
  }

  void* handle = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  bool isComplete = true;
  GB10_ENTRY(cuInit);
  GB10_ENTRY(cuDeviceGet);
  GB10_ENTRY(cuDevicePrimaryCtxRetain);
  GB10_ENTRY(cuCtxGetCurrent);
  GB10_ENTRY(cuCtxSetCurrent);
  GB10_ENTRY(cuKernelGetFunction);
  GB10_ENTRY(cuFuncGetAttribute);
  GB10_ENTRY(cuLibraryLoadData);
  GB10_ENTRY(cuLibraryGetKernel);
  GB10_ENTRY(cuLaunchKernelEx);
};

/// A CUlibrary belongs to no context, so one serves every device and outlives a device reset.
class Kernels {
 public:
  LaunchStatus launch(const ConvLaunch& launch, CUstream stream) {
    if (!driver_.isComplete) {
      return {CUDA_ERROR_STUB_LIBRARY, "libcuda.so.1 is missing or too old"};
    }
    CUkernel kernel = nullptr;
    if (const LaunchStatus found = find(launch.kernel, kernel); found.code != CUDA_SUCCESS) {
      return found;
    }
    if (const CUresult code = ensureContext(); code != CUDA_SUCCESS) {
      return {code, "this thread has no context, and device 0 gives none"};
    }
    CUlaunchAttribute dependent{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
    dependent.value.programmaticStreamSerializationAllowed = 1;
    const CUlaunchConfig config{.gridDimX = launch.grid.x,
                                .gridDimY = launch.grid.y,
                                .gridDimZ = launch.grid.z,
                                .blockDimX = launch.block.x,
                                .blockDimY = launch.block.y,
                                .blockDimZ = launch.block.z,
                                .hStream = stream,
                                .attrs = &dependent,
                                .numAttrs = launch.mayBeDependent && waits(kernel) ? 1U : 0U};
    ConvArgs args = launch.args;
    void* parameters[] = {&args};
    const CUresult code = driver_.cuLaunchKernelEx(&config, reinterpret_cast<CUfunction>(kernel),
                                                   parameters, nullptr);
    return {code, code == CUDA_SUCCESS ? "" : "cuLaunchKernelEx failed"};
  }

 private:
  LaunchStatus find(const std::string& name, CUkernel& kernel) {
    const std::lock_guard lock(mutex_);
    if (library_ == nullptr) {
      if (const CUresult code = driver_.cuInit(0); code != CUDA_SUCCESS) {
        return {code, "cuInit failed"};
      }
      const CUresult code = driver_.cuLibraryLoadData(&library_, gb10cts_ssm_fatbin, nullptr,
                                                      nullptr, 0, nullptr, nullptr, 0);
      if (code != CUDA_SUCCESS) return {code, "cuLibraryLoadData failed"};
    }
    CUkernel& known = kernels_[name];
    if (known == nullptr) {
      const CUresult code = driver_.cuLibraryGetKernel(&known, library_, name.c_str());
      if (code != CUDA_SUCCESS) return {code, "cuLibraryGetKernel failed"};
    }
    kernel = known;
    return {};
  }

  /// Code that the driver made from the library's PTX for sm_80 cannot wait for earlier work.
  bool waits(CUkernel kernel) const {
    CUfunction function = nullptr;
    int builtFor = 0;
    return driver_.cuKernelGetFunction(&function, kernel) == CUDA_SUCCESS &&
           driver_.cuFuncGetAttribute(&builtFor, CU_FUNC_ATTRIBUTE_PTX_VERSION, function) ==
               CUDA_SUCCESS &&
           builtFor >= 90;
  }

  /// A thread that has not called the runtime yet gets what the runtime would give it.
  CUresult ensureContext() const {
    CUcontext context = nullptr;
    CUresult code = driver_.cuCtxGetCurrent(&context);
    if (code != CUDA_SUCCESS || context != nullptr) return code;
    CUdevice device = 0;
    code = driver_.cuDeviceGet(&device, 0);
    if (code == CUDA_SUCCESS) code = driver_.cuDevicePrimaryCtxRetain(&context, device);
    return code == CUDA_SUCCESS ? driver_.cuCtxSetCurrent(context) : code;
  }

  Driver driver_;
  std::mutex mutex_;
  CUlibrary library_ = nullptr;
  std::map<std::string, CUkernel> kernels_;
};

}  // namespace

LaunchStatus launchEmbedded(const ConvLaunch& launch, CUstream stream) {
  // Never destroyed, since another thread may still call while the process exits.
  static Kernels& kernels = *new Kernels;
  return kernels.launch(launch, stream);
}

}  // namespace gb10
