#include "tools/capture/recorder/recorder.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "fixtures/cubin/kernel_names.h"
#include "fixtures/driver/stream.h"
#include "support/text.h"

namespace gb10::recording {
namespace {

constexpr std::chrono::milliseconds kPatience{5000};
constexpr std::chrono::milliseconds kPatienceWhileBusy{50};
constexpr uint64_t kMostFailedTries = 3;
constexpr const char* kInGraph = "it is in a CUDA graph";

/// CUDA_ERROR_NOT_READY if it does not become idle in time. cuCtxSynchronize has no deadline, and a
/// kernel may be waiting for what this thread has yet to do.
CUresult awaitGpu(std::chrono::milliseconds patience) {
  CUcontext context = nullptr;
  GB10_CUDA(cuCtxGetCurrent, &context);
  const Event event = makeEvent(CU_EVENT_DISABLE_TIMING);
  GB10_CUDA(cuCtxRecordEvent, context, event.get());
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    const CUresult state = GB10_CUDA_ENTRY(cuEventQuery)(event.get());
    if (state != CUDA_ERROR_NOT_READY || std::chrono::steady_clock::now() > deadline) return state;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

Launch headOf(const Code& code, uint64_t number, std::string whyNotReplayed) {
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  return {code.kernel, number, static_cast<uint64_t>(now.count()), code.blob,
          std::move(whyNotReplayed)};
}

std::vector<Bytes> parametersOf(const KernelInfo& kernel, const LaunchCall& call) {
  const uint8_t* packed = nullptr;
  size_t packedBytes = 0;
  for (void* const* entry = call.extra; entry != nullptr && entry[0] != CU_LAUNCH_PARAM_END;
       entry += 2) {
    if (entry[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const uint8_t*>(entry[1]);
    if (entry[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
      packedBytes = *static_cast<const size_t*>(entry[1]);
  }
  std::vector<Bytes> parameters;
  for (const auto& [offset, size] : kernel.parameters) {
    Bytes bytes(size);
    if (call.parameters != nullptr) {
      std::memcpy(bytes.data(), call.parameters[parameters.size()], size);
    } else if (packed != nullptr && offset < packedBytes) {
      std::memcpy(bytes.data(), packed + offset, std::min<size_t>(size, packedBytes - offset));
    }
    parameters.push_back(std::move(bytes));
  }
  return parameters;
}

LaunchShape withAttributesOf(CUfunction function, LaunchShape shape) {
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    GB10_CUDA(cuFuncGetAttribute, &value, which, function);
    return static_cast<unsigned>(value);
  };
  if (const unsigned width = attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
      width > 0 && !shape.cluster) {
    shape.cluster = {width, attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                     attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  }
  shape.nonPortableCluster = attribute(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) != 0;
  return shape;
}

}  // namespace

thread_local std::shared_lock<std::shared_timed_mutex> Recorder::share;
thread_local std::unique_ptr<Recorder::Recording> Recorder::underWay;
thread_local std::exception_ptr Recorder::missed;

void Recorder::beforeChange() { share = std::shared_lock(gpu_); }

void Recorder::afterChange() { share = {}; }

void Recorder::note(const std::function<void(Unrepeatable&)>& change) {
  const std::scoped_lock lock(mutex_);
  change(unrepeatable_);
}

void Recorder::forgetHandles() {
  const std::scoped_lock lock(mutex_);
  kernels_.clear();
}

std::shared_ptr<const Recorder::Kernel> Recorder::kernelOf(CUfunction function) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = kernels_.find(function); known != kernels_.end()) return known->second;
  }
  const auto kernel = std::make_shared<Kernel>(Kernel{code.identify(function)});
  const std::string& name = kernel->code.kernel;
  const std::string& filter = folder_.options().kernels;
  const bool isWanted = matchesFilter(filter, plainNameOf(name));
  const std::scoped_lock lock(mutex_);
  if (isWanted) kernel->progress = &progress_[headOf(kernel->code, 0, {}).codeId()];
  return kernels_[function] = kernel;
}

void Recorder::list(const Code& ofKernel, const std::string& reason) {
  const Launch launch = headOf(ofKernel, 0, reason);
  const std::scoped_lock lock(mutex_);
  if (listed_.insert(launch.codeId()).second) folder_.claim(launch);
}

void Recorder::addToGraph(CUfunction function) {
  if (const auto kernel = kernelOf(function); kernel->progress != nullptr)
    list(kernel->code, kInGraph);
}

void Recorder::beforeLaunch(const LaunchCall& call) {
  try {
    const std::shared_ptr<const Kernel> kernel = kernelOf(call.function);
    if (kernel->progress != nullptr) startRecording(*kernel, call);
  } catch (const std::exception&) {
    // That is no loss if the driver refuses the launch too.
    missed = std::current_exception();
  }
  if (!underWay) beforeChange();
}

void Recorder::startRecording(const Kernel& kernel, const LaunchCall& call) {
  if (!kernel.code.cubin)
    return list(kernel.code, "its machine code could not be told from other code of that name");
  if (openGraphs > 0) return list(kernel.code, kInGraph);
  const Options& options = folder_.options();
  std::unique_lock lock(mutex_);
  Progress& progress = *kernel.progress;
  if (progress.seen >= options.skipped + options.launches ||
      progress.failedTries >= kMostFailedTries || ++progress.seen <= options.skipped)
    return;
  auto recording = std::make_unique<Recording>();
  Launch& launch = recording->launch =
      headOf(kernel.code, progress.seen, "the program ended before the kernel did");
  lock.unlock();
  if (folder_.has(launch)) return;

  const std::chrono::milliseconds patience = wasBusy_ ? kPatienceWhileBusy : kPatience;
  recording->gpu = std::unique_lock(gpu_, patience);
  if (!recording->gpu || openGraphs > 0 || (wasBusy_ = awaitGpu(patience) != CUDA_SUCCESS)) {
    lock.lock();
    --progress.seen;
    ++progress.failedTries;
    lock.unlock();
    return list(kernel.code, "other work was running that did not end, and it may wait for that");
  }
  if (!folder_.claim(launch)) return;
  try {
    describe(*recording, kernel.code, call);
    underWay = std::move(recording);
  } catch (const std::exception& error) {
    launch.whyNotReplayed = error.what();
    folder_.put(launch);
  }
}

void Recorder::describe(Recording& recording, const Code& ofKernel, const LaunchCall& call) {
  const KernelInfo& info = *ofKernel.cubin->info().findKernel(ofKernel.kernel);
  if (matchesFilter("*ncclDevKernel*:*ncclKernel*:*ncclSymk*:*nvshmem*", ofKernel.kernel))
    throw NotReplayable("it waits for other processes or GPUs");
  if (info.usesDeviceRuntime)
    throw NotReplayable(
        "it calls malloc or launches kernels, and so uses memory that the driver keeps");
  CUdevice device = 0;
  GB10_CUDA(cuCtxGetDevice, &device);
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    GB10_CUDA(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  Launch& launch = recording.launch;
  launch.sm = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  launch.multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  launch.shape = withAttributesOf(ofKernel.function, call.shape);
  launch.parameters = parametersOf(info, call);
  Unrepeatable unrepeatable;
  note([&](const Unrepeatable& now) { unrepeatable = now; });
  recording.walk.emplace(blobs_, std::move(unrepeatable), device).storeBefore(ofKernel, launch);
  blobs_.put(ofKernel.cubin->bytes);
  if (const std::string ptx = findPtx(ofKernel, launch.sm, folder_.nvrtcFolder()); !ptx.empty())
    launch.ptx = blobs_.put(asBytes(ptx));
}

void Recorder::afterLaunch(CUresult result) {
  afterChange();
  if (const std::exception_ptr error = std::exchange(missed, nullptr);
      error && result == CUDA_SUCCESS)
    std::rethrow_exception(error);
  const std::unique_ptr<Recording> recording = std::move(underWay);
  if (!recording) return;
  Launch& launch = recording->launch;
  launch.whyNotReplayed.clear();
  try {
    if (result != CUDA_SUCCESS)
      throw NotReplayable("the driver refused it with " + errorName(result));
    const CUresult end = awaitGpu(kPatience);
    if ((wasBusy_ = end == CUDA_ERROR_NOT_READY)) {
      throw NotReplayable(
          fmt::format("it did not end in {} s, and so may wait for the host or for a later kernel",
                      kPatience.count() / 1000));
    }
    requireSuccess("cuEventQuery", end);
    recording->walk->storeAfter(launch);
  } catch (const DriverError& error) {
    if (isFault(error.code())) {
      launch.fault = errorName(error.code());
    } else {
      launch.whyNotReplayed = error.what();
    }
  } catch (const std::exception& error) {
    launch.whyNotReplayed = error.what();
  }
  folder_.put(launch);
}

}  // namespace gb10::recording
