#pragma once

#include "support/descriptor.h"

namespace gb10 {

/// A turn on the machine's GPUs, among all users' runs. The system ends it if the holder dies.
class GpuLock {
 public:
  /// Waits for the turn. Throws EnvironmentError after two hours, or when interrupted.
  GpuLock();

 private:
  Descriptor file_;
};

}  // namespace gb10
