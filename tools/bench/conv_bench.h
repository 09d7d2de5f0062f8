#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fixtures/conv/conv_library.h"
#include "fixtures/driver/device.h"
#include "fixtures/driver/module.h"
#include "fixtures/reference/ssm_conv.h"
#include "tools/bench/graph_timer.h"

namespace gb10 {

struct KernelTiming {
  /// "plain", "tuned" or "user".
  std::string kernel;
  /// Why it was not timed. Empty if it was.
  std::string failure;
  double microseconds = 0;
};

struct ConvTiming {
  ConvOperation operation;
  /// The input and the output together. The copy reads half as many and writes them.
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
  /// The user's function, if there is one, takes part in f32.
  ConvBench(const Device& device, std::optional<ConvLibrary> user);

  /// Throws EnvironmentError if the buffers would take more than a quarter of the free memory.
  void requireMemory(const ConvOperation& operation) const;
  ConvTiming measure(const ConvOperation& operation);

 private:
  class Buffers;
  using Enqueue = std::function<void(const ConvArgs&)>;

  unsigned setsFor(const ConvOperation& operation) const;
  KernelTiming checkAndTime(std::string name, const Buffers& buffers, const Enqueue& enqueue) const;
  void timeCopies(const Buffers& buffers, ConvTiming& timing);

  const Device& device_;
  ConvLibrary tuned_;
  std::optional<ConvLibrary> user_;
  Module plain_;
  Module copy_;
  GraphTimer timer_;
};

}  // namespace gb10
