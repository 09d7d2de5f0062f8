// Lives in the user's program. Around each launch that it records, it waits for the GPU, holds the
// program's other threads back from it, and reads the memory before and after.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <shared_mutex>

#include "tools/capture/recorder/memory_walk.h"

namespace gb10::recording {

/// A launch as the driver is given it.
struct LaunchCall {
  CUfunction function = nullptr;
  LaunchShape shape;
  void** parameters = nullptr;
  void** extra = nullptr;
};

/// Its methods are called on the program's threads, and may throw anything.
class Recorder {
 public:
  explicit Recorder(const Path& folder) : folder_(folder), blobs_(folder_) {}

  /// Around every other call that may change the GPU's memory, and so must wait for a recording.
  void beforeChange();
  void afterChange();
  void beforeLaunch(const LaunchCall& call);
  void afterLaunch(CUresult result);
  void addToGraph(CUfunction function);
  /// The handles of the code that is unloaded may come again for other code.
  void forgetHandles();

  /// Has `change` bring that up to date.
  void note(const std::function<void(Unrepeatable&)>& change);

  CodeIndex code;
  /// While a stream is captured into a graph, waiting for the GPU would spoil that.
  std::atomic<int> openGraphs = 0;

 private:
  struct Progress {
    uint64_t seen = 0;
    uint64_t failedTries = 0;
  };
  struct Kernel {
    Code code;
    /// Null if the options leave it out.
    Progress* progress = nullptr;
  };
  struct Recording {
    std::unique_lock<std::shared_timed_mutex> gpu;
    Launch launch;
    std::optional<MemoryWalk> walk;
  };

  std::shared_ptr<const Kernel> kernelOf(CUfunction function);
  void list(const Code& ofKernel, const std::string& reason);
  void startRecording(const Kernel& kernel, const LaunchCall& call);
  void describe(Recording& recording, const Code& ofKernel, const LaunchCall& call);

  /// What a thread holds from the start of a driver's call to its end.
  static thread_local std::shared_lock<std::shared_timed_mutex> share;
  static thread_local std::unique_ptr<Recording> underWay;
  static thread_local std::exception_ptr missed;

  Folder folder_;
  BlobWriter blobs_;
  /// A recording has it alone.
  std::shared_timed_mutex gpu_;
  /// For the members below.
  std::mutex mutex_;
  std::map<CUfunction, std::shared_ptr<const Kernel>> kernels_;
  std::map<uint64_t, Progress> progress_;
  std::set<uint64_t> listed_;
  Unrepeatable unrepeatable_;
  /// The last wait ran out, so some kernel may run for as long as the program does.
  std::atomic<bool> wasBusy_ = false;
};

}  // namespace gb10::recording
