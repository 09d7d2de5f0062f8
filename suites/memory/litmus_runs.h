// Runs litmus programs under stress, and counts their outcomes.
#pragma once

#include <vector>

#include "fixtures/probe/case.h"
#include "kernels/memory/litmus_args.h"

namespace gb10 {

/// One way to provoke a weak outcome.
struct StressSetting {
  litmus::Stress stress{};
  unsigned hammeringWarps = 0;
};

/// The kernels and the memory for the case's `scope`.
class LitmusRuns {
 public:
  using Counts = Buffer<litmus::Sightings>;

  explicit LitmusRuns(Case& test);

  /// What provokes one GPU may not provoke another, so the settings come from the case's seed.
  StressSetting drawSetting(unsigned roleCount);
  /// A count for each outcome, all zero.
  Counts newCounts();
  /// Enqueues a launch that adds its outcomes to the counts.
  void run(const litmus::Program& program, const StressSetting& setting, Counts counts);

  uint64_t instancesPerRun() const { return uint64_t{arena_.rounds} * arena_.instances; }

 private:
  Case& test_;
  Kernel play_;
  Kernel tally_;
  LaunchShape shape_;
  litmus::Arena arena_{};
  Buffer<uint32_t> scratch_;
};

}  // namespace gb10
