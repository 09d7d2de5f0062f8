#pragma once

#include <sched.h>

namespace gb10 {

/// Holds this thread to one core, the same on every run. A GB10 has fast and slow cores, and a
/// server near and far memory, so a time that the host takes depends on where it runs.
class SteadyCore {
 public:
  SteadyCore();
  SteadyCore(const SteadyCore&) = delete;
  SteadyCore& operator=(const SteadyCore&) = delete;
  ~SteadyCore();

 private:
  cpu_set_t allowed_{};
};

}  // namespace gb10
