#pragma once

#include "fixtures/probe/case.h"
#include "kernels/health/health_shared.h"

namespace gb10 {

/// Memory that the GPU fills with patterns and checks.
class TestedMemory {
 public:
  static Build build();

  /// Takes what the case's budget has left, in multiples of `unitBytes`. Make it last. With
  /// `growsInSteps` it takes pieces, and stops early if the host runs short or the driver refuses.
  TestedMemory(Case& test, uint64_t unitBytes, bool growsInSteps = false);

  /// Of its first piece.
  CUdeviceptr address() const { return pieces_.front().address(); }
  uint64_t bytes() const { return bytes_; }
  CUdeviceptr log() const { return log_.address(); }

  /// On a GB10 the host goes down when its memory runs out. Throws EnvironmentError before that.
  void giveWayToHost() const;

  void enqueueWrite(const health::Pass& pass);
  void enqueueCheck(const health::Pass& pass);
  /// Has the CPU read one row, and write it back. What sabotage does to it, the GPU must find.
  void passThroughHost(const health::Pass& pass);
  /// Waits. False after a mismatch, which gives the offsets and the flipped bits.
  bool isRightSoFar();

 private:
  bool hostHas(uint64_t bytes) const;
  void grow(uint64_t wanted, uint64_t stepBytes, uint64_t unitBytes);
  void enqueueOnEachPiece(const Kernel& kernel, health::Pass pass,
                          const std::vector<Argument>& more);

  Case& test_;
  Kernel write_;
  Kernel check_;
  Buffer<health::MemoryLog> log_;
  std::vector<Buffer<uint64_t>> pieces_;
  uint64_t bytes_ = 0;
  uint64_t leastForHost_ = uint64_t{1} << 30;
  uint64_t rowsToCheck_ = 0;
};

}  // namespace gb10
