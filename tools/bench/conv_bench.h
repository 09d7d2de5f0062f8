// `bench` times the SSM conv. The conv is bound by memory, so its speed is given as a share of that
// of a copy of the same bytes in the same run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fixtures/conv/conv_library.h"
#include "fixtures/driver/device.h"
#include "fixtures/driver/module.h"
#include "support/process.h"
#include "tools/bench/conv_buffers.h"
#include "tools/bench/graph_timer.h"

namespace gb10 {

struct KernelTiming {
  /// "plain", "tuned" or "user".
  std::string kernel;
  /// Why it was not timed. Empty if it was.
  std::string failure;
  double microseconds = 0;
  /// The user's function gave cudaErrorNotSupported, which is no failure of the run.
  bool isUnsupported = false;
};

struct ConvTiming {
  ConvWorkload workload;
  /// All that a call reads and writes of its tokens and state. The copy reads half as many and
  /// writes them.
  uint64_t bytes = 0;
  /// How many pairs of buffers the calls rotated over.
  unsigned bufferSets = 0;
  double driverCopyMicroseconds = 0;
  double kernelCopyMicroseconds = 0;
  std::vector<KernelTiming> kernels;

  double copyMicroseconds() const {
    return std::min(driverCopyMicroseconds, kernelCopyMicroseconds);
  }
};

/// Checks the conv kernels against the CPU, and times those that are right beside a copy.
class ConvBench {
 public:
  /// Gets what has been measured of a workload, whose last kernel passed its deadline. It is called
  /// on another thread, and must end the process.
  using GiveUp = std::function<void(const ConvTiming&)>;

  /// The user's function, if there is one, takes part in what its signature allows.
  ConvBench(const Device& device, std::optional<ConvLibrary> user, Seconds deadline, GiveUp giveUp);

  /// Throws EnvironmentError if the buffers would take more than a quarter of the free memory.
  void requireMemory(const ConvWorkload& workload) const;
  ConvTiming measure(const ConvWorkload& workload);

 private:
  using Enqueue = std::function<void(const ConvArgs&)>;

  unsigned setsFor(const ConvWorkload& workload) const;
  void checkAndTime(const std::string& name, const ConvBuffers& buffers, const Enqueue& enqueue,
                    ConvTiming& timing) const;
  void timeCopies(const ConvBuffers& buffers, ConvTiming& timing);

  const Device& device_;
  ConvLibrary tuned_;
  std::optional<ConvLibrary> user_;
  Seconds deadline_;
  GiveUp giveUp_;
  Module plain_;
  Module copy_;
  GraphTimer timer_;
};

}  // namespace gb10
