// CUPTI's callbacks, for the few calls that the tests of `capture` make. libcupti.so.13 is another
// name of the stand-in driver.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include <dlfcn.h>

#include "tests/stand_in/stand_in.h"

#if __has_include(<cupti.h>)
#include <cupti.h>

namespace {

/// Their ids are their places here, from 1.
constexpr std::array kTraced = {"cuLaunchKernelEx", "cuModuleLoadDataEx", "cuStreamBeginCapture_v2",
                                "cuStreamEndCapture", "cuTexObjectCreate"};

CUpti_CallbackFunc callback = nullptr;
void* callbackData = nullptr;

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc given, void* data) {
  if (gb10::stand_in::admit("cuptiSubscribe") != CUDA_SUCCESS)
    return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  callback = given;
  callbackData = data;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain,
                                CUpti_CallbackId) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char** name) {
  if (id > kTraced.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = kTraced.at(id - 1);
  return CUPTI_SUCCESS;
}

CUresult gb10::stand_in::traced(std::string_view call, const std::array<const void*, 6>& arguments,
                                const std::function<CUresult()>& make) {
  if (callback == nullptr) return make();
  const auto id =
      static_cast<CUpti_CallbackId>(std::ranges::find(kTraced, call) - kTraced.begin() + 1);
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER,
                          .functionParams = &arguments,
                          .functionReturnValue = &result};
  callback(callbackData, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  result = make();
  data.callbackSite = CUPTI_API_EXIT;
  callback(callbackData, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  return result;
}

void gb10::stand_in::traceCubin(ByteView cubin) {
  static uint32_t modules = 0;
  CUpti_ModuleResourceData module{++modules, cubin.size(), asText(cubin).data()};
  const CUpti_ResourceData data{.resourceDescriptor = &module};
  if (callback != nullptr)
    callback(callbackData, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &data);
}

#else

CUresult gb10::stand_in::traced(std::string_view, const std::array<const void*, 6>&,
                                const std::function<CUresult()>& make) {
  return make();
}

void gb10::stand_in::traceCubin(ByteView) {}

#endif

void gb10::stand_in::inject() {
  static const char* library = std::getenv("CUDA_INJECTION64_PATH");
  if (library == nullptr) return;
  void* const handle = dlopen(std::exchange(library, nullptr), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(handle, "InitializeInjection"))();
}
