// The driver calls that a standalone program can make again.

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "tools/bundle/capture/recorder.h"

namespace gb10 {
namespace {

/// Calls that change nothing on which a kernel depends.
constexpr std::string_view kHarmlessPrefixes[] = {
    "cuGetError",  "cuDeviceGet", "cuDeviceTotalMem", "cuDriverGetVersion", "cuFuncGet",
    "cuOccupancy", "cuCtxGet",    "cuMemGet",         "cuModuleUnload",     "cuStreamDestroy"};

/// The driver's own entry point behind each of the functions below.
template <auto& Wrapper>
decltype(&Wrapper) real = nullptr;

}  // namespace

struct RecordedCalls {
  static Recorder& recorder() { return *Recorder::installed; }
  static Script& script() { return *recorder().script_; }

  /// Has `describe` write the statement, and then makes the call.
  template <auto& Wrapper, class Describe, class... Arguments>
  static CUresult record(Describe describe, Arguments... arguments) {
    if (!recorder().script_) return real<Wrapper>(arguments...);
    if (script().isOpen()) describe();
    const CUresult result = real<Wrapper>(arguments...);
    if (result != CUDA_SUCCESS) script().endAt(errorName(result));
    return result;
  }

  /// For a call that fills a new variable, whose name `describe` gives.
  template <auto& Wrapper, class Describe, class Handle, class... Arguments>
  static CUresult create(Describe describe, Handle* handle, Arguments... arguments) {
    std::string name;
    const auto declare = [&] { name = describe(); };
    const CUresult result = record<Wrapper>(declare, handle, arguments...);
    if (name.empty() || result != CUDA_SUCCESS) return result;
    if constexpr (std::is_same_v<Handle, CUtensorMap>) {
      script().nameTensorMap(*handle, name);
    } else if constexpr (std::is_same_v<Handle, CUdeviceptr>) {
      script().nameMemory(*handle, arguments..., name);
    } else {
      script().nameHandle(*handle, name);
    }
    return result;
  }

  static void requireNoEarlierFailure() {
    if (recorder().script_ && !script().isOpen())
      script().giveUp("the case goes on after a refused call");
  }

  static std::string imageFile(const void* image) {
    // The driver is not told the size. An image that differs does so before its end.
    const auto* const bytes = static_cast<const uint8_t*>(image);
    for (const auto& [known, file] : recorder().images_) {
      if (std::mismatch(known.begin(), known.end(), bytes).first == known.end()) return file;
    }
    script().giveUp("the case loads an image that is not in its report");
    return {};
  }

  static CUresult loadModule(CUmodule* module, const void* image, unsigned count,
                             CUjit_option* options, void** values) {
    requireNoEarlierFailure();
    const auto describe = [&] { return script().loadModule('"' + imageFile(image) + '"'); };
    return create<loadModule>(describe, module, image, count, options, values);
  }

  static CUresult getFunction(CUfunction* function, CUmodule module, const char* symbol) {
    const auto describe = [&] { return script().findKernel(script().handle(module), symbol); };
    return create<getFunction>(describe, function, module, symbol);
  }

  static CUresult allocate(CUdeviceptr* address, size_t bytes) {
    return create<allocate>([&] { return script().allocate(bytes); }, address, bytes);
  }

  static CUresult release(CUdeviceptr address) {
    const auto describe = [&] {
      script().addCall(fmt::format("CHECK(cuMemFree({}));", script().address(address)));
    };
    return record<release>(describe, address);
  }

  static CUresult fill(CUdeviceptr address, unsigned word, size_t count) {
    const auto describe = [&] {
      script().addCall(fmt::format("CHECK(cuMemsetD32({}, {:#x}, {}));", script().address(address),
                                   word, count));
    };
    return record<fill>(describe, address, word, count);
  }

  static CUresult upload(CUdeviceptr address, const void* source, size_t bytes) {
    const auto describe = [&] {
      script().upload(script().address(address),
                      script().data({static_cast<const uint8_t*>(source), bytes}, "input"));
    };
    return record<upload>(describe, address, source, bytes);
  }

  static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
    const auto describe = [&] {
      script().addCall(fmt::format("CHECK(cuMemcpyDtoD({}, {}, {}));", script().address(to),
                                   script().address(from), bytes));
    };
    return record<copy>(describe, to, from, bytes);
  }

  static CUresult download(void* destination, CUdeviceptr address, size_t bytes) {
    const CUresult result = real<download>(destination, address, bytes);
    if (!recorder().script_ || !script().isOpen()) return result;
    if (result == CUDA_SUCCESS) {
      recorder().downloaded(address, {static_cast<const uint8_t*>(destination), bytes});
    } else {
      script().download(script().address(address), bytes);
      script().endAt(errorName(result));
    }
    return result;
  }

  static CUresult setAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    requireNoEarlierFailure();
    const auto describe = [&] {
      script().setAttribute(script().handle(function), attribute, value);
    };
    return record<setAttribute>(describe, function, attribute, value);
  }

  static CUresult launch(const CUlaunchConfig* config, CUfunction function, void** pointers,
                         void** extra) {
    requireNoEarlierFailure();
    recorder().awaitsLaunch_ = false;
    const auto describe = [&] {
      const auto given = std::exchange(recorder().arguments_, std::nullopt);
      if (!given) script().giveUp("the case launches a kernel by its own means");
      std::vector<std::string> arguments;
      for (const Argument& argument : given.value_or(std::vector<Argument>()))
        arguments.push_back(script().data(argument.bytes, "argument"));
      script().launch(script().handle(function), *config, script().handle(config->hStream),
                      arguments);
    };
    return record<launch>(describe, config, function, pointers, extra);
  }

  static CUresult synchronize() {
    return record<synchronize>([] { script().synchronize(); });
  }

  static CUresult createStream(CUstream* stream, unsigned flags) {
    const auto describe = [&] {
      const std::string name = script().newName("stream");
      script().addCall(
          fmt::format("CUstream {0};\n  CHECK(cuStreamCreate(&{0}, {1}));", name, flags));
      return name;
    };
    return create<createStream>(describe, stream, flags);
  }

  static CUresult encodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                              void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                              const cuuint32_t* box, const cuuint32_t* steps,
                              CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                              CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill outside) {
    requireNoEarlierFailure();
    const auto describe = [&] {
      MapRequest request{.type = type,
                         .rank = rank,
                         .interleave = interleave,
                         .swizzle = swizzle,
                         .nanFill = outside != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
      for (size_t index = 0; index < std::min<size_t>(rank, request.box.size()); ++index) {
        request.extent[index] = sizes[index];
        request.stride[index] = index > 0 ? strides[index - 1] : 0;
        request.box[index] = box[index];
        request.step[index] = steps[index];
      }
      return script().encode(request, script().address(reinterpret_cast<CUdeviceptr>(address)),
                             promotion);
    };
    return create<encodeTiled>(describe, map, type, rank, address, sizes, strides, box, steps,
                               interleave, swizzle, promotion, outside);
  }

  /// The second parameter only has the compiler check the wrapper's type.
  template <auto& Wrapper, class Entry>
  static void* wrap(void* entry) {
    static_assert(std::is_same_v<Entry, decltype(&Wrapper)>);
    real<Wrapper> = reinterpret_cast<Entry>(entry);
    return reinterpret_cast<void*>(&Wrapper);
  }
};

// Passed on, a name has become the versioned one that the driver is asked for.
#define GB10_WRAPPED(function, wrapper) GB10_WRAPPED_SYMBOL(function, wrapper)
#define GB10_WRAPPED_SYMBOL(symbol, wrapper) \
  { #symbol, RecordedCalls::wrap < RecordedCalls::wrapper, decltype(&::symbol)> }

void* Recorder::intercept(const char* name, void* entry) {
  static const std::map<std::string_view, void* (*)(void*)> kWrappers = {
      GB10_WRAPPED(cuModuleLoadDataEx, loadModule),
      GB10_WRAPPED(cuModuleGetFunction, getFunction),
      GB10_WRAPPED(cuMemAlloc, allocate),
      GB10_WRAPPED(cuMemFree, release),
      GB10_WRAPPED(cuMemsetD32, fill),
      GB10_WRAPPED(cuMemcpyHtoD, upload),
      GB10_WRAPPED(cuMemcpyDtoD, copy),
      GB10_WRAPPED(cuMemcpyDtoH, download),
      GB10_WRAPPED(cuFuncSetAttribute, setAttribute),
      GB10_WRAPPED(cuLaunchKernelEx, launch),
      GB10_WRAPPED(cuCtxSynchronize, synchronize),
      GB10_WRAPPED(cuStreamCreate, createStream),
      GB10_WRAPPED(cuTensorMapEncodeTiled, encodeTiled)};
  if (const auto wrapper = kWrappers.find(name); wrapper != kWrappers.end())
    return wrapper->second(entry);
  // A call site asks for its entry point when it first runs, and a capturing process runs one case.
  const auto isPrefix = [&](std::string_view prefix) {
    return std::string_view(name).starts_with(prefix);
  };
  std::optional<Script>& script = RecordedCalls::recorder().script_;
  if (script && std::ranges::none_of(kHarmlessPrefixes, isPrefix)) {
    script->giveUp(fmt::format("the case calls {}, which a bundle cannot replay", name));
  }
  return entry;
}

}  // namespace gb10
