// A thread that goes along one sequence with a few channels' window in its registers. It alone
// reads and writes their state, so the state may be updated in place.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"

namespace gb10 {

template <class Type, int kWidth, int kLanes>
class Walker {
 public:
  __device__ Walker(const ConvArgs& args, unsigned index, unsigned channel)
      : args_(args),
        channel_(channel),
        sequence_(Sequence::at(args, index)),
        state_(args, sequence_, channel) {}

  /// For any sequence. It reads each token before it writes it, so the output may be the input.
  template <int kAhead>
  __device__ void walk() {
    Taps<Type, kWidth, kLanes> taps(args_, channel_);
    if (!sequence_.isLive) return;
    Row rows[kAhead];
    loadRows(0, rows);
    state_.load(window_);
    taps.widen();
    if (args_.accepted) {
#pragma unroll
      for (int row = 1; row < kHistory; ++row) state_.storeRow(row - 1, window_[row]);
    }
#pragma unroll 1
    for (unsigned first = 0; first < sequence_.length; first += kAhead) {
      if (first > 0) loadRows(first, rows);
#pragma unroll
      for (int row = 0; row < kAhead; ++row) {
        if (first + row >= sequence_.length) break;
        *output(first + row) = taps.advance(window_, rows[row]);
        if (args_.accepted) state_.storeRow(kHistory - 1 + first + row, rows[row]);
      }
    }
    if (!args_.accepted) state_.store(window_);
  }

  /// Does only what involves the state: the first kWidth - 1 outputs, and the final state.
  __device__ void walkEnds() {
    if (!sequence_.isLive) return;
    const bool isLong = sequence_.length > kHistory;
    Row head[kHistory];
    Row tail[kHistory];
    loadRows(0, head);
    loadRows(isLong && args_.finalState ? sequence_.length - kHistory : sequence_.length, tail);
    Taps<Type, kWidth, kLanes> taps(args_, channel_);
    state_.load(window_);
    taps.widen();
#pragma unroll
    for (int row = 0; row < kHistory; ++row) {
      if (row < sequence_.length) *output(row) = taps.advance(window_, head[row]);
    }
#pragma unroll
    for (int row = 0; row < kHistory; ++row) {
      if (isLong) window_[row] = tail[row];
    }
    state_.store(window_);
  }

 private:
  using Row = Pack<Type, kLanes>;
  static constexpr int kHistory = kWidth - 1;

  __device__ const Row* input(unsigned token) const {
    const uint64_t channel = kLanes > 1 ? channel_ : channel_ * args_.inputChannelStride;
    return reinterpret_cast<const Row*>(convElements<Type>(args_.input) + sequence_.input +
                                        channel + token * args_.inputTokenStride);
  }

  __device__ Row* output(unsigned token) const {
    const uint64_t channel = kLanes > 1 ? channel_ : channel_ * args_.outputChannelStride;
    return reinterpret_cast<Row*>(convElements<Type>(args_.output) + sequence_.output + channel +
                                  token * args_.outputTokenStride);
  }

  template <int kRows>
  __device__ void loadRows(unsigned first, Row (&rows)[kRows]) const {
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      rows[row] = {};
      if (first + row < sequence_.length) rows[row] = *input(first + row);
    }
  }

  const ConvArgs& args_;
  const unsigned channel_;
  const Sequence sequence_;
  const State<Type, kHistory, kLanes> state_;
  Row window_[kHistory];
};

}  // namespace gb10
