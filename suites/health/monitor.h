#pragma once

#include <chrono>
#include <optional>

#include "fixtures/probe/case.h"
#include "kernels/health/health_shared.h"

namespace gb10 {

/// The kernels that every timed case needs, as its `moreBuilds`.
Build timingBuild();

/// Keeps track of what else bears on a case's speed: other work, heat, and the owner's limits.
class Monitor {
 public:
  /// Takes a first look for other work.
  explicit Monitor(Case& test);

  /// Queues a kernel that looks for other work on the GPU. A short look is enough behind a load.
  void lookOut(unsigned milliseconds = 2);
  /// Reads the sensors into the timeline. Call it while a load is queued.
  void sense(Fields moment = {});
  /// Records what the judge needs to know.
  void finish();

 private:
  struct CpuTicks {
    double all = 0;
    double others = 0;
  };
  static CpuTicks cpuTicks();

  Case& test_;
  Kernel lookOut_;
  Buffer<health::Lookout> seen_;
  std::chrono::steady_clock::time_point start_;
  CpuTicks ticksAtStart_;
  std::optional<double> clockCapMhz_;
};

}  // namespace gb10
