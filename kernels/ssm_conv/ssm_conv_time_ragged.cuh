// The SSM conv with time contiguous in the input and the output, for rows of any start and length.
// A thread takes a few spans of one channel: the 16 bytes at an aligned address. The input's base
// is aligned, so no span starts before it. The grid's x runs over time, y over channels, z over
// sequences.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

template <class Type, int kWidth, int kSpans>
class RaggedTimeRow {
 public:
  __device__ RaggedTimeRow(const ConvArgs& args, const Sequence& sequence, unsigned channel)
      : args_(args),
        sequence_(sequence),
        channel_(channel),
        length_(sequence.length),
        input_(convElements<Type>(args.input) + sequence.input + channel * args.inputChannelStride),
        output_(convElements<Type>(args.output) + sequence.output +
                channel * args.outputChannelStride) {}

  __device__ void run() const {
    const int blockTokens = blockDim.x * kSpans * kSpan;
    const int lead = reinterpret_cast<uint64_t>(input_) / sizeof(Code) % kSpan;
    // Only a packed sequence that is longer than the average goes round again.
#pragma unroll 1
    for (int first = blockIdx.x * blockTokens - lead; first < length_;
         first += gridDim.x * blockTokens) {
      runFrom(first);
    }
  }

 private:
  using Code = typename Type::Code;
  static constexpr int kHistory = kWidth - 1;
  static constexpr int kSpan = kConvSpanBytes / sizeof(Code);
  /// The last elements of the span before, which hold the history.
  static constexpr int kBefore = 4;
  using Span = Pack<Type, kSpan>;
  using Before = Pack<Type, kBefore>;

  __device__ void runFrom(int first) const {
    const auto tokenOf = [&](int span) -> int {
      return first + (span * blockDim.x + threadIdx.x) * kSpan;
    };
    Span spans[kSpans] = {};
    Before before[kSpans] = {};
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      const int token = tokenOf(span);
      const Code* from = input_ + token;
      if (isWhole(token)) spans[span] = *reinterpret_cast<const Span*>(from);
      if (token > 0 && token < length_) before[span] = reinterpret_cast<const Before*>(from)[-1];
    }
    Taps<Type, kWidth, 1> taps(args_, channel_);
    Pack<Type, 1> history[kHistory] = {};
    if (first <= 0) exchangeState(history);
    taps.widen();

#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      const int token = tokenOf(span);
      if (token >= length_) break;
      if (!isWhole(token)) spans[span] = loadLastSpan(token);
      float inputs[kHistory + kSpan];
#pragma unroll
      for (int at = -kHistory; at < kSpan; ++at) {
        inputs[kHistory + at] = at < 0 ? before[span].at(kBefore + at) : spans[span].at(at);
      }
      if (span == 0 && token < kHistory) putHistory(history, token, inputs);
      float outputs[kSpan];
#pragma unroll
      for (int at = 0; at < kSpan; ++at) {
        outputs[at] = taps.output(0, [&](int tap) { return inputs[at + tap]; });
      }
      store(token, outputs);
    }
  }

  __device__ bool isWhole(int token) const { return token + kSpan <= length_; }

  /// For a sequence's first threads, which alone need the state, and are in one warp.
  __device__ void exchangeState(Pack<Type, 1> (&history)[kHistory]) const {
    if (!args_.initialState && !args_.finalState) return;
    const State<Type, kHistory, 1> state(args_, sequence_, channel_);
    state.load(history);
    const int row = threadIdx.x;
    const int token = length_ - kHistory + row;
    const bool saves = args_.finalState && row < kHistory;
    Pack<Type, 1> saved = {};
    if (saves && token >= 0) saved.code = input_[token];
#pragma unroll
    for (int old = 0; old < kHistory; ++old) {
      if (token == old - kHistory) saved = history[old];
    }
    __syncwarp();
    if (saves) state.storeRow(row, saved);
  }

  __device__ Span loadLastSpan(int token) const {
    Span span = {};
#pragma unroll
    for (int at = 0; at < kSpan - 1; ++at) {
      span.putCode(at, token + at < length_ ? input_[token + at] : 0);
    }
    return span;
  }

  static __device__ void putHistory(const Pack<Type, 1> (&history)[kHistory], int token,
                                    float (&inputs)[kHistory + kSpan]) {
#pragma unroll
    for (int at = 0; at < kHistory + kSpan; ++at) {
#pragma unroll
      for (int row = 0; row < kHistory; ++row) {
        if (token == row - at) inputs[at] = history[row].at(0);
      }
    }
  }

  __device__ void store(int token, const float (&outputs)[kSpan]) const {
    Span span;
    span.set(outputs);
    Code* const to = output_ + token;
    if (token >= 0 && isWhole(token) && reinterpret_cast<uint64_t>(to) % kConvSpanBytes == 0) {
      storeWhole(to, span);
    } else {
#pragma unroll
      for (int at = 0; at < kSpan; ++at) {
        if (token + at >= 0 && token + at < length_) to[at] = span.codeAt(at);
      }
    }
  }

  const ConvArgs& args_;
  const Sequence& sequence_;
  const unsigned channel_;
  const int length_;
  const Code* const input_;
  Code* const output_;
};

template <class Type, int kWidth, int kSpans>
__device__ void convAlongRaggedTime(const ConvArgs& args) {
  const unsigned channel = convBlockY(args) * blockDim.y + threadIdx.y;
  const auto sequence = Sequence::at(args, convBlockZ(args));
  if (channel >= args.channels || !sequence.isLive) return;
  RaggedTimeRow<Type, kWidth, kSpans>(args, sequence, channel).run();
}

}  // namespace gb10
