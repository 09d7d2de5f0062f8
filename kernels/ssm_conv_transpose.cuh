// The SSM conv from contiguous time to contiguous channels, as llama.cpp has it. A block copies a
// tile to shared memory in aligned spans of 16 bytes, wherever its rows start; the input's base is
// aligned, so no span starts before it. A thread then takes a few channels over a run of tokens.
// The grid's x runs over channels, y over time, z over the sequences of a batch.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

inline __device__ void startCopy(uint4* to, const void* from) {
  asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16;" ::"r"(sharedAddress(to)),
               "l"(__cvta_generic_to_global(from))
               : "memory");
}

/// Reads only the first few of a span's bytes.
inline __device__ void startCopy(uint4* to, const void* from, unsigned bytes) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)),
               "l"(__cvta_generic_to_global(from)), "r"(bytes)
               : "memory");
}

template <class Type, int kWidth, int kLanes, int kRun, int kColumns, int kThreads>
class TransposedTile {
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

  __device__ TransposedTile(const ConvArgs& args, const Sequence& sequence, uint4* shared)
      : args_(args),
        sequence_(sequence),
        shared_(shared),
        firstToken_(convBlockY(args) * kTokens),
        firstChannel_(blockIdx.x * kChannels),
        corner_(convElements<Type>(args.input) + sequence.input +
                firstChannel_ * args.inputChannelStride + firstToken_ - kHistory) {}

  __device__ void run() const {
    startCopies();
    const unsigned column = threadIdx.x % kColumns;
    const int start = threadIdx.x / kColumns * kRun;
    const int token = firstToken_ + start;
    const unsigned channel = firstChannel_ + column * kLanes;
    const bool isInside = channel < args_.channels && token < static_cast<int>(sequence_.length);
    Taps<Type, kWidth, kLanes> taps(args_, isInside ? channel : 0);
    Row history[kHistory] = {};
    const bool startsFromState = token == 0 && args_.historyInState;
    if (isInside && startsFromState) exchangeState(channel, history);
    taps.widen();
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    if (!isInside) return;

    float inputs[kLanes][kHistory + kRun];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const unsigned row = column * kLanes + lane;
      const Code* codes = reinterpret_cast<const Code*>(sharedRow(row)) + leadOf(row) + start;
#pragma unroll
      for (int at = 0; at < kHistory + kRun; ++at) {
        inputs[lane][at] = Type::widen(codes[at], 0);
        if (at < kHistory && startsFromState) inputs[lane][at] = history[at].at(lane);
      }
    }
    const int count = sequence_.length - token;
    auto* output = convElements<Type>(args_.output) + sequence_.output +
                   token * args_.outputTokenStride + channel;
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
  __device__ uint4* sharedRow(unsigned row) const {
    return shared_ + row / kLanes * kSpansInColumn + row % kLanes * kSpansInRow;
  }

  /// A thread's rows lie kSpan apart, so they all have the same lead.
  __device__ void startCopies() const {
    constexpr unsigned kAlongRow = kThreads / kSpan;
    const unsigned firstRow = threadIdx.x / kAlongRow;
    const int firstInInput = args_.historyInState ? 0 : -kHistory;
    const int tokensLeft = sequence_.length - firstToken_;
#pragma unroll
    for (unsigned first = 0; first < kSpansInRow; first += kAlongRow) {
      const unsigned span = first + threadIdx.x % kAlongRow;
      const int offset = span * kSpan - leadOf(firstRow);
      const int token = offset - kHistory;
      if (token >= min(tokensLeft, kTokens) || firstToken_ + token + kSpan <= firstInInput)
        continue;
      if (token + kSpan <= tokensLeft) {
        copyRows(firstRow, span, offset);
      } else {
        copyRows(firstRow, span, offset, (tokensLeft - token) * sizeof(Code));
      }
    }
  }

  template <class... Bytes>
  __device__ void copyRows(unsigned firstRow, unsigned span, int offset, Bytes... bytes) const {
    const int rowsLeft = min(args_.channels - firstChannel_, kChannels) - firstRow;
    const Code* from = inputRow(firstRow) + offset;
#pragma unroll
    for (int row = 0; row < kChannels; row += kSpan) {
      uint4* const to = sharedRow(firstRow) + row / kLanes * kSpansInColumn + span;
      if (row < rowsLeft) startCopy(to, from, bytes...);
      from += kSpan * args_.inputChannelStride;
    }
  }

  /// The sequence has at least kHistory tokens.
  __device__ void exchangeState(unsigned channel, Row (&history)[kHistory]) const {
    const State<Type, kHistory, kLanes> state(args_, sequence_, channel);
    state.load(history);
    if (!args_.finalState) return;
    Row tail[kHistory] = {};
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const Code* codes = inputRow(channel - firstChannel_ + lane) + sequence_.length;
#pragma unroll
      for (int row = 0; row < kHistory; ++row) tail[row].putCode(lane, codes[row]);
    }
    state.store(tail);
  }

  const ConvArgs& args_;
  const Sequence& sequence_;
  uint4* const shared_;
  const int firstToken_;
  const unsigned firstChannel_;
  /// The oldest input that the tile's first output needs.
  const Code* const corner_;
};

template <class Type, int kWidth, int kLanes, int kRun, int kColumns, int kThreads>
__device__ void convTransposing(const ConvArgs& args) {
  using Tile = TransposedTile<Type, kWidth, kLanes, kRun, kColumns, kThreads>;
  __shared__ uint4 shared[Tile::kSharedSpans];
  const auto sequence = Sequence::at<true>(args, convBlockZ(args));
  if (sequence.isLive) Tile(args, sequence, shared).run();
}

}  // namespace gb10
