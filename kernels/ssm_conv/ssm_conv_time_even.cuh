// The SSM conv with time contiguous in the input and the output, for a batch whose rows are whole,
// aligned spans of 16 bytes. A thread takes a few spans of one channel, and gets each one's history
// from its neighbour. A block's rows are at most a warp wide. The grid's x runs over time, y over
// channels, z over sequences.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

template <class Type, int kWidth, int kSpans>
class EvenTimeRow {
 public:
  __device__ EvenTimeRow(const ConvArgs& args, unsigned channel)
      : args_(args),
        channel_(channel),
        token_((blockIdx.x * kSpans * blockDim.x + threadIdx.x) * kSpan),
        step_(blockDim.x * kSpan),
        input_(convElements<Type>(args.input) + convBlockZ(args) * args.inputSeqStride +
               channel * args.inputChannelStride + token_) {}

  __device__ void run() const {
    // This comes first, as a wait for an index would also wait for any span that is under way.
    Edge edge;
    if (blockIdx.x > 0 && threadIdx.x < kHistory) edge.history = elementBefore(0);
    if (args_.slots || (blockIdx.x == 0 && (args_.initialState || args_.finalState))) {
      const auto sequence = Sequence::at<true>(args_, convBlockZ(args_));
      if (!sequence.isLive) return;
      if (blockIdx.x == 0 && threadIdx.x < kHistory) edge = edgeOfState(sequence);
    }
    Span spans[kSpans] = {};
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      if (holds(span)) spans[span] = *reinterpret_cast<const Span*>(input_ + span * step_);
    }
    Taps<Type, kWidth, 1> taps(args_, channel_);
    taps.widen();
    if (edge.saveAt) *edge.saveAt = edge.toSave.code;

    Code* const output = convElements<Type>(args_.output) +
                         convBlockZ(args_) * args_.outputSeqStride +
                         channel_ * args_.outputChannelStride + token_;
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      float inputs[kHistory + kSpan];
#pragma unroll
      for (int at = 0; at < kSpan; ++at) inputs[kHistory + at] = spans[span].at(at);
#pragma unroll
      for (int row = 0; row < kHistory; ++row) {
        inputs[row] = inputBefore(spans, span, kSpan - kHistory + row);
        if (span > 0) continue;
        const float fetched = __shfl_sync(~0U, edge.history.at(0), row, blockDim.x);
        if (threadIdx.x == 0) inputs[row] = fetched;
      }
      float outputs[kSpan];
#pragma unroll
      for (int at = 0; at < kSpan; ++at) {
        outputs[at] = taps.output(0, [&](int tap) { return inputs[at + tap]; });
      }
      Span values;
      values.set(outputs);
      if (holds(span)) storeWhole(output + span * step_, values);
    }
  }

 private:
  using Code = typename Type::Code;
  static constexpr int kHistory = kWidth - 1;
  static constexpr int kSpan = kConvSpanBytes / sizeof(Code);
  using Span = Pack<Type, kSpan>;
  using Element = Pack<Type, 1>;

  /// What each of a row's first kHistory threads holds: one element of the history of the block's
  /// first token, and of the final state. Both are of one row, so the state may be updated in
  /// place.
  struct Edge {
    Element history = {};
    Element toSave = {};
    Code* saveAt = nullptr;
  };

  __device__ bool holds(int span) const { return token_ + span * step_ < args_.tokens; }

  /// This thread's element of the history of a token, which is counted from the block's first.
  __device__ Element elementBefore(unsigned token) const {
    return {(input_ + token)[static_cast<int>(threadIdx.x) * (1 - kSpan) - kHistory]};
  }

  /// An element of the span that comes before one of this thread's. For a row's first thread, that
  /// span is the last thread's previous one. All of a row's threads call this.
  __device__ float inputBefore(const Span (&spans)[kSpans], int span, int at) const {
    const bool passesPrevious = span > 0 && threadIdx.x == blockDim.x - 1;
    const float passed = passesPrevious ? spans[max(span - 1, 0)].at(at) : spans[span].at(at);
    return __shfl_sync(~0U, passed, threadIdx.x - 1, blockDim.x);
  }

  __device__ Edge edgeOfState(const Sequence& sequence) const {
    const State<Type, kHistory, 1> state(args_, sequence, channel_);
    const Element history = state.loadElement(threadIdx.x);
    if (!args_.finalState) return {history};
    return {history, elementBefore(args_.tokens),
            state.slot() + threadIdx.x * args_.stateTokenStride};
  }

  const ConvArgs& args_;
  const unsigned channel_;
  /// The thread's first token, and how far apart its spans are.
  const unsigned token_;
  const unsigned step_;
  const Code* const input_;
};

template <class Type, int kWidth, int kSpans>
__device__ void convAlongEvenTime(const ConvArgs& args) {
  const unsigned channel = convBlockY(args) * blockDim.y + threadIdx.y;
  if (channel < args.channels) EvenTimeRow<Type, kWidth, kSpans>(args, channel).run();
}

}  // namespace gb10
