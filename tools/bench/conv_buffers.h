#pragma once

#include <deque>

#include "fixtures/conv/conv_batch.h"
#include "fixtures/driver/buffer.h"
#include "tools/bench/conv_workload.h"

namespace gb10 {

/// Sets of an input, a state and an output, for calls to rotate over. All hold the same values.
class ConvBuffers {
 public:
  ConvBuffers(const ConvWorkload& workload, unsigned sets);

  /// The room of one set's input and state, and of its output. Each holds half the moved bytes.
  static uint64_t roomBytes(const ConvOperation& operation);

  unsigned calls() const;
  CUdeviceptr input(unsigned call) const { return inputs_.address() + call % sets_ * room_; }
  CUdeviceptr output(unsigned call) const { return outputs_.address() + call % sets_ * room_; }
  ConvArgs args(unsigned call) const;

  /// Poisons the outputs, and restores the first set's state.
  void reset() const;
  /// What is wrong with the first set's output or state, or nothing.
  std::string check() const;

 private:
  CUdeviceptr state(unsigned call) const;
  CUdeviceptr upload(const Bytes& bytes);

  MemoryPool pool_;
  ConvProblem problem_;
  ConvLayout layout_;
  unsigned sets_;
  uint64_t room_;
  GuardedBuffer inputs_;
  GuardedBuffer outputs_;
  /// The weights and the indices, which all sets share.
  std::deque<GuardedBuffer> shared_;
  ConvAddresses addresses_;
};

}  // namespace gb10
