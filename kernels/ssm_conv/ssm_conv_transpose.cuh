// The SSM conv from contiguous time to contiguous channels, as llama.cpp has it. A block copies a
// tile to shared memory in aligned spans of 16 bytes, wherever its rows start; the input's base is
// aligned, so no span starts before it. A thread then takes a few channels over a run of tokens.
// The grid's x runs over channels, y over time, z over the sequences of a batch.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

/// Reads only the first `bytes` of a span.
inline __device__ void startCopy(uint4* to, const void* from, unsigned bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)),
               "l"(__cvta_generic_to_global(from)), "r"(bytes)
               : "memory");
}

inline __device__ void startCopy(uint4* to, const void* from) {
  asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"r"(sharedAddress(to)),
               "l"(__cvta_generic_to_global(from))
               : "memory");
}

template <class Type, int kWidth, int kRun, int kColumns, int kThreads>
class TransposedTile {
  static constexpr int kLanes = kConvTransposeLanes;
  using Code = typename Type::Code;
  using Row = Pack<Type, kLanes>;
  static constexpr int kHistory = kWidth - 1;
  static constexpr int kChannels = kColumns * kLanes;
  static constexpr int kTokens = kThreads / kColumns * kRun;
  static constexpr int kSpan = kConvSpanBytes / sizeof(Code);
  static constexpr int kSpansInRow = (kHistory + kTokens + 2 * (kSpan - 1)) / kSpan;
  /// Odd, which spreads the columns over the banks.
  static constexpr int kSpansInColumn = kLanes * kSpansInRow | 1;
  static_assert(kRun >= kHistory, "one thread reads the state");

 public:
  static constexpr int kSharedSpans = kColumns * kSpansInColumn;

  __device__ TransposedTile(const ConvArgs& args, uint4* shared)
      : args_(args),
        shared_(shared),
        firstToken_(convBlockY(args) * kTokens),
        firstChannel_(blockIdx.x * kChannels),
        corner_(convElements<Type>(args.input) + convBlockZ(args) * args.inputSeqStride +
                firstChannel_ * args.inputChannelStride + firstToken_ - kHistory) {}

  __device__ void run() const {
    // All else is worked out while the copies are under way.
    isInner() ? startCopies<true>() : startCopies<false>();
    const auto sequence = Sequence::at<true>(args_, convBlockZ(args_));
    const unsigned column = threadIdx.x % kColumns;
    const int start = threadIdx.x / kColumns * kRun;
    const int token = firstToken_ + start;
    const unsigned channel = firstChannel_ + column * kLanes;
    const bool isLive = sequence.isLive && channel < args_.channels;
    Taps<Type, kWidth, kLanes> taps(args_, isLive ? channel : 0);
    Row history[kHistory] = {};
    const bool startsFromState = token == 0 && args_.historyInState;
    if (isLive && startsFromState) exchangeState(sequence, channel, history);
    const Code* codes[kLanes];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const unsigned row = column * kLanes + lane;
      codes[lane] = reinterpret_cast<const Code*>(sharedRow(row)) + leadOf(row) + start;
    }
    const int count = isLive ? args_.tokens - token : 0;
    auto* output = convElements<Type>(args_.output) + sequence.output +
                   token * args_.outputTokenStride + channel;
    taps.widen();
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    if (count <= 0) return;

    float inputs[kLanes][kHistory + kRun];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
#pragma unroll
      for (int at = 0; at < kHistory + kRun; ++at) {
        inputs[lane][at] = Type::widen(codes[lane][at], 0);
        if (at < kHistory && startsFromState) inputs[lane][at] = history[at].at(lane);
      }
    }
#pragma unroll
    for (int at = 0; at < kRun; ++at) {
      float outputs[kLanes];
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        outputs[lane] = taps.output(lane, [&](int tap) { return inputs[lane][at + tap]; });
      }
      Row values;
      values.set(outputs);
      if (at < count) *reinterpret_cast<Row*>(output) = values;
      output += args_.outputTokenStride;
    }
  }

 private:
  __device__ const Code* inputRow(unsigned row) const {
    return corner_ + row * args_.inputChannelStride;
  }
  /// How many elements of a row's first span come before the tile.
  __device__ int leadOf(unsigned row) const {
    return reinterpret_cast<uint64_t>(inputRow(row)) / sizeof(Code) % kSpan;
  }
  __device__ const uint4* inputSpans(unsigned row) const {
    const uint64_t address = reinterpret_cast<uint64_t>(inputRow(row));
    return reinterpret_cast<const uint4*>(address / kConvSpanBytes * kConvSpanBytes);
  }
  __device__ uint4* sharedRow(unsigned row) const {
    return shared_ + row * kSpansInRow + row / kLanes * (kSpansInColumn - kLanes * kSpansInRow);
  }

  /// The input's rows hold these tokens, counted from the tile's first, without the last.
  __device__ int oldestToken() const {
    return (args_.historyInState ? 0 : -kHistory) - firstToken_;
  }
  __device__ int endToken() const { return args_.tokens - firstToken_; }

  /// Whether no span of the tile needs a check, whatever its row's lead is.
  __device__ bool isInner() const {
    return firstChannel_ + kChannels <= args_.channels && oldestToken() <= -kHistory &&
           endToken() + kHistory >= kSpansInRow * kSpan;
  }

  /// Neighbouring threads take neighbouring spans, so that no sector is asked for twice.
  template <bool kIsInner>
  __device__ void startCopies() const {
    constexpr unsigned kSpans = kChannels * kSpansInRow;
#pragma unroll
    for (unsigned first = 0; first < kSpans; first += kThreads) {
      const unsigned row = (first + threadIdx.x) / kSpansInRow;
      const unsigned span = (first + threadIdx.x) % kSpansInRow;
      if (first + kThreads > kSpans && row >= kChannels) break;
      if (kIsInner) {
        startCopy(sharedRow(row) + span, inputSpans(row) + span);
        continue;
      }
      const int token = span * kSpan - leadOf(row) - kHistory;
      const int elements = min(endToken() - token, kSpan);
      if (firstChannel_ + row < args_.channels && elements > 0 && token + kSpan > oldestToken())
        startCopy(sharedRow(row) + span, inputSpans(row) + span, elements * sizeof(Code));
    }
  }

  /// The sequence has at least kHistory tokens.
  __device__ void exchangeState(const Sequence& sequence, unsigned channel,
                                Row (&history)[kHistory]) const {
    const State<Type, kHistory, kLanes> state(args_, sequence, channel);
    state.load(history);
    if (!args_.finalState) return;
    Row tail[kHistory] = {};
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const Code* codes = inputRow(channel - firstChannel_ + lane) + sequence.length;
#pragma unroll
      for (int row = 0; row < kHistory; ++row) tail[row].putCode(lane, codes[row]);
    }
    state.store(tail);
  }

  const ConvArgs& args_;
  uint4* const shared_;
  const int firstToken_;
  const unsigned firstChannel_;
  /// The oldest input that the tile's first output needs.
  const Code* const corner_;
};

template <class Type, int kWidth, int kRun, int kColumns, int kThreads>
__device__ void convTransposing(const ConvArgs& args) {
  using Tile = TransposedTile<Type, kWidth, kRun, kColumns, kThreads>;
  __shared__ uint4 shared[Tile::kSharedSpans];
  Tile(args, shared).run();
}

}  // namespace gb10
