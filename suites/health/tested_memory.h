#pragma once

#include "fixtures/probe/case.h"
#include "kernels/health/health_shared.h"

namespace gb10 {

/// Memory that the GPU fills with patterns and checks.
class TestedMemory {
 public:
  static Build build();

  /// Takes what the case's budget has left, in multiples of `unitBytes`. Make it last.
  TestedMemory(Case& test, uint64_t unitBytes);

  CUdeviceptr address() const { return words_.address(); }
  uint64_t bytes() const { return words_.size() * sizeof(uint64_t); }
  CUdeviceptr log() const { return log_.address(); }

  void enqueueWrite(const health::Pass& pass);
  void enqueueCheck(const health::Pass& pass);
  /// Has the CPU read one row, and write it back. What sabotage does to it, the GPU must find.
  void passThroughHost(const health::Pass& pass);
  /// Waits. False after a mismatch, which gives the offsets and the flipped bits.
  bool isRightSoFar();

 private:
  LaunchShape shape() const;

  Case& test_;
  Kernel write_;
  Kernel check_;
  Buffer<health::MemoryLog> log_;
  Buffer<uint64_t> words_;
  uint64_t rowsToCheck_ = 0;
};

}  // namespace gb10
