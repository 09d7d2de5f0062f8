// The recorder's entry. The driver loads the library that CUDA_INJECTION64_PATH names, and CUPTI
// then tells it of the driver's calls:
// https://docs.nvidia.com/cupti/main/main.html#cupti-callback-api

#include <atomic>
#include <span>
#include <utility>

#include <cupti.h>
#include <dlfcn.h>

#include "fixtures/toolchain/toolkit_library.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/capture/environment.h"
#include "tools/capture/recorder/recorder.h"

namespace gb10::recording {
namespace {

/// What is done at the start and at the end of a call, given its arguments.
struct Hook {
  std::function<void(const void*)> before;
  /// Only if it succeeded, unless the hook takes errors.
  std::function<void(const void*)> after;
  bool takesErrors = false;
  bool isLaunch = false;
  bool changesMemory = false;
};

/// Never destroyed, since a program calls the driver from its own destructors.
struct Injection {
  Recorder recorder;
  std::vector<Hook> hooks;
};

template <class Arguments>
std::function<void(const void*)> taking(std::function<void(const Arguments&)> act) {
  return [act](const void* arguments) { act(*static_cast<const Arguments*>(arguments)); };
}

LaunchShape shapeOf(const CUlaunchConfig& config) {
  LaunchShape shape{.grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                    .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                    .sharedBytes = config.sharedMemBytes};
  // The other attributes say when and where it runs, and not what it computes.
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const auto& cluster = attribute.value.clusterDim;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && cluster.x > 0)
      shape.cluster = {cluster.x, cluster.y, cluster.z};
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      shape.cooperative = attribute.value.cooperative != 0;
  }
  return shape;
}

template <class Arguments>
LaunchShape shapeOf(const Arguments& call, bool isCooperative) {
  return {.grid = {call.gridDimX, call.gridDimY, call.gridDimZ},
          .block = {call.blockDimX, call.blockDimY, call.blockDimZ},
          .sharedBytes = call.sharedMemBytes,
          .cooperative = isCooperative};
}

using Hooks = std::map<std::string, Hook>;

void hookLaunches(Hooks& hooks, Recorder& recorder) {
  hooks["cuLaunchKernel"].before = taking<cuLaunchKernel_params>([&](const auto& call) {
    recorder.beforeLaunch({call.f, shapeOf(call, false), call.kernelParams, call.extra});
  });
  hooks["cuLaunchCooperativeKernel"].before =
      taking<cuLaunchCooperativeKernel_params>([&](const auto& call) {
        recorder.beforeLaunch({call.f, shapeOf(call, true), call.kernelParams});
      });
  hooks["cuLaunchKernelEx"].before = taking<cuLaunchKernelEx_params>([&](const auto& call) {
    if (call.config != nullptr)
      recorder.beforeLaunch({call.f, shapeOf(*call.config), call.kernelParams, call.extra});
  });
  for (auto& [name, hook] : hooks) hook.isLaunch = true;
}

void hookGraphs(Hooks& hooks, Recorder& recorder) {
  for (const char* const name : {"cuStreamBeginCapture", "cuStreamBeginCaptureToGraph"})
    hooks[name].after = [&](const void*) { ++recorder.openGraphs; };
  // A capture that has gone wrong ends with an error.
  hooks["cuStreamEndCapture"] = {.after =
                                     [&](const void*) {
                                       if (--recorder.openGraphs < 0) ++recorder.openGraphs;
                                     },
                                 .takesErrors = true};
  const auto addKernel = [&recorder](const auto& node) {
    recorder.addToGraph(node.func != nullptr ? node.func : reinterpret_cast<CUfunction>(node.kern));
  };
  hooks["cuGraphAddKernelNode_v2"].after = taking<cuGraphAddKernelNode_v2_params>(
      [=](const auto& call) { addKernel(*call.nodeParams); });
  hooks["cuGraphAddNode_v2"].after = taking<cuGraphAddNode_v2_params>([=](const auto& call) {
    if (call.nodeParams->type == CU_GRAPH_NODE_TYPE_KERNEL) addKernel(call.nodeParams->kernel);
  });
}

void hookCode(Hooks& hooks, CodeIndex& code) {
  const auto onLoad = [&](const char* name, std::function<void(const void*)> after) {
    hooks[name] = {[](const void*) { CodeIndex::expectModule(); }, std::move(after)};
  };
  onLoad("cuModuleLoad", taking<cuModuleLoad_params>(
                             [&](const auto& call) { code.addFile(*call.module, call.fname); }));
  onLoad("cuModuleLoadData", taking<cuModuleLoadData_params>([&](const auto& call) {
           code.addImage(*call.module, call.image);
         }));
  onLoad("cuModuleLoadDataEx", taking<cuModuleLoadDataEx_params>([&](const auto& call) {
           code.addImage(*call.module, call.image);
         }));
  onLoad("cuModuleLoadFatBinary", taking<cuModuleLoadFatBinary_params>([&](const auto& call) {
           code.addImage(*call.module, call.fatCubin);
         }));
  onLoad("cuLibraryLoadData", taking<cuLibraryLoadData_params>([&](const auto& call) {
           code.addImage(*call.library, call.code);
         }));
  onLoad("cuLibraryLoadFromFile", taking<cuLibraryLoadFromFile_params>([&](const auto& call) {
           code.addFile(*call.library, call.fileName);
         }));
  hooks["cuLibraryGetModule"].after = taking<cuLibraryGetModule_params>(
      [&](const auto& call) { code.addModuleOf(call.library, *call.pMod); });
  hooks["cuKernelGetFunction"].after = taking<cuKernelGetFunction_params>([&](const auto& call) {
    CUlibrary library = nullptr;
    CUmodule module = nullptr;
    if (GB10_CUDA_TRY(cuKernelGetLibrary, &library, call.kernel) == CUDA_SUCCESS &&
        GB10_CUDA_TRY(cuFuncGetModule, &module, *call.pFunc) == CUDA_SUCCESS)
      code.addModuleOf(library, module);
  });
}

template <class Arguments>
std::function<void(const void*)> noting(
    Recorder& recorder, std::function<void(Unrepeatable&, const Arguments&)> change) {
  return taking<Arguments>([&recorder, change](const Arguments& call) {
    recorder.note([&](Unrepeatable& now) { change(now, call); });
  });
}

void hookUnrepeatables(Hooks& hooks, Recorder& recorder) {
  hooks["cuIpcGetMemHandle"].after = noting<cuIpcGetMemHandle_params>(
      recorder, [](auto& now, const auto& call) { now.sharedMemory.insert(call.dptr); });
  hooks["cuIpcOpenMemHandle"].after = noting<cuIpcOpenMemHandle_v2_params>(
      recorder, [](auto& now, const auto& call) { now.sharedMemory.insert(*call.pdptr); });
  hooks["cuMemPoolExportPointer"].after = noting<cuMemPoolExportPointer_params>(
      recorder, [](auto& now, const auto& call) { now.sharedMemory.insert(call.ptr); });
  hooks["cuMemPoolImportPointer"].after = noting<cuMemPoolImportPointer_params>(
      recorder, [](auto& now, const auto& call) { now.sharedMemory.insert(*call.ptr_out); });
  hooks["cuMemFree_v2"].after = noting<cuMemFree_v2_params>(
      recorder, [](auto& now, const auto& call) { now.sharedMemory.erase(call.dptr); });
  hooks["cuMemMap"].after = noting<cuMemMap_params>(
      recorder, [](auto& now, const auto& call) { now.mappings[call.ptr] = call.handle; });
  hooks["cuMemExportToShareableHandle"].after = noting<cuMemExportToShareableHandle_params>(
      recorder, [](auto& now, const auto& call) { now.sharedHandles.insert(call.handle); });
  hooks["cuMemImportFromShareableHandle"].after = noting<cuMemImportFromShareableHandle_params>(
      recorder, [](auto& now, const auto& call) { now.sharedHandles.insert(*call.handle); });
  hooks["cuTexObjectCreate"].after = noting<cuTexObjectCreate_params>(
      recorder, [](auto& now, const auto& call) { now.textures.insert(*call.pTexObject); });
  hooks["cuSurfObjectCreate"].after = noting<cuSurfObjectCreate_params>(
      recorder, [](auto& now, const auto& call) { now.textures.insert(*call.pSurfObject); });
}

/// A call has a version for the per-thread default stream, and may have later ones. The arguments
/// that the hooks read are the same in all.
Hook hookFor(const Hooks& hooks, const std::string& call) {
  const std::string plain = replaced(replaced(call, "_ptsz", ""), "_ptds", "");
  auto found = hooks.find(plain);
  if (found == hooks.end()) found = hooks.find(replaced(plain, "_v2", ""));
  Hook hook = found == hooks.end() ? Hook() : found->second;
  hook.changesMemory = matchesFilter(
      "cuMemcpy*:cuMemset*:cuMemFree*:cuMemUnmap:cuMemBatchDecompress*:cuGraphLaunch:"
      "cuStreamWriteValue*:cuStreamBatchMemOp*:cuStreamBeginCapture*:cuModuleUnload:"
      "cuLibraryUnload",
      plain);
  return hook;
}

void onCall(Injection& injection, const Hook& hook, const CUpti_CallbackData& call) {
  Recorder& recorder = injection.recorder;
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (hook.changesMemory) recorder.beforeChange();
    if (hook.before) hook.before(call.functionParams);
    return;
  }
  const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
  if (hook.isLaunch) recorder.afterLaunch(result);
  if (hook.after && (result == CUDA_SUCCESS || hook.takesErrors)) hook.after(call.functionParams);
  if (hook.changesMemory) recorder.afterChange();
}

void onModule(Recorder& recorder, CUpti_CallbackId event, const CUpti_ResourceData& resource) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED)
    return recorder.code.addCubin(module.moduleId, asBytes({module.pCubin, module.cubinSize}));
  recorder.code.removeCubin(module.moduleId);
  recorder.forgetHandles();
}

void complain(const std::exception& error) {
  static std::atomic<int> complaints = 0;
  if (++complaints <= 3)
    printTo(stderr, "gb10-cts: the capture misses something: {}\n", error.what());
}

void onEvent(void* context, CUpti_CallbackDomain domain, CUpti_CallbackId event,
             const void* details) {
  // The recorder's own calls of the driver come here too.
  thread_local bool isInside = false;
  // Static destructors call the driver after a thread's own objects are gone.
  thread_local bool hasEnded = false;
  if (hasEnded) return;
  thread_local const std::shared_ptr<void> ending(nullptr, [](void*) { hasEnded = true; });
  Injection& injection = *static_cast<Injection*>(context);
  const bool wasInside = std::exchange(isInside, true);
  try {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      onModule(injection.recorder, event, *static_cast<const CUpti_ResourceData*>(details));
    } else if (!wasInside) {
      onCall(injection, injection.hooks.at(event),
             *static_cast<const CUpti_CallbackData*>(details));
    }
  } catch (const std::exception& error) {
    complain(error);
  }
  isInside = wasInside;
}

#define GB10_CUPTI(library, function) \
  reinterpret_cast<decltype(&function)>(dlsym(library, #function))

void inject(const Path& folder) {
  // The program may have a copy loaded, and two would not get along.
  const std::optional<ToolkitLibrary> cupti = openUsersLibrary(kCupti, "cuptiSubscribe");
  if (!cupti) throw EnvironmentError(std::string(kCupti) + " was not found");
  auto& injection =
      *new Injection{Recorder(folder), std::vector<Hook>(CUPTI_DRIVER_TRACE_CBID_SIZE)};
  Hooks hooks;
  hookLaunches(hooks, injection.recorder);
  hookGraphs(hooks, injection.recorder);
  hookCode(hooks, injection.recorder.code);
  hookUnrepeatables(hooks, injection.recorder);

  CUpti_SubscriberHandle subscriber = nullptr;
  if (const CUptiResult result =
          GB10_CUPTI(cupti->handle, cuptiSubscribe)(&subscriber, onEvent, &injection);
      result != CUPTI_SUCCESS) {
    throw EnvironmentError(fmt::format("CUPTI gave error {}, as it does when a profiler has it",
                                       static_cast<int>(result)));
  }
  const auto enable = GB10_CUPTI(cupti->handle, cuptiEnableCallback);
  const auto getName = GB10_CUPTI(cupti->handle, cuptiGetCallbackName);
  for (const auto event :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
    enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, event);
  for (CUpti_CallbackId event = 1; event < injection.hooks.size(); ++event) {
    const char* name = nullptr;
    if (getName(CUPTI_CB_DOMAIN_DRIVER_API, event, &name) != CUPTI_SUCCESS || name == nullptr)
      continue;
    const Hook& hook = injection.hooks[event] = hookFor(hooks, name);
    if (hook.before || hook.after || hook.changesMemory)
      enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, event);
  }
}

}  // namespace
}  // namespace gb10::recording

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  namespace recording = gb10::recording;
  try {
    if (const auto folder = gb10::environmentVariable(recording::kFolderVariable))
      recording::inject(*folder);
  } catch (const std::exception& error) {
    recording::complain(error);
  }
  return 1;
}
