// The SSM conv from contiguous time to contiguous channels, as llama.cpp has it. A block copies a
// tile to shared memory in aligned spans of 16 bytes, wherever its rows start; the input's base is
// aligned, so no span starts before it. A thread then takes a few channels over a run of tokens.
// The grid's x runs over channels, y over time, z over the sequences of a batch: scattered stores
// cost more than scattered loads.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

/// Rows start anywhere in a line, so copies go through L1 and ask L2 for one or two whole lines. A
/// copy that is under way takes room in L1, and is much slower if shared memory leaves little.
template <int kLines>
__device__ void startCopy(uint4* to, const void* from) {
  if constexpr (kLines == 2) {
    asm volatile("cp.async.ca.shared.global.L2::256B [%0], [%1], 16;" ::"r"(sharedAddress(to)),
                 "l"(__cvta_generic_to_global(from))
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 16;" ::"r"(sharedAddress(to)),
                 "l"(__cvta_generic_to_global(from))
                 : "memory");
  }
}

/// Reads only the first `bytes` of a span. At the end of a row, L2 also gets some of the next tile.
inline __device__ void startCopy(uint4* to, const void* from, unsigned bytes) {
  asm volatile("cp.async.ca.shared.global.L2::256B [%0], [%1], 16, %2;" ::"r"(sharedAddress(to)),
               "l"(__cvta_generic_to_global(from)), "r"(bytes)
               : "memory");
}

/// Those of the whole block.
inline __device__ void awaitCopies() {
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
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
  /// A row is a body of as many spans as its tokens fill, and a tail for its lead and history.
  static constexpr int kBodySpans = kTokens / kSpan;
  static constexpr int kTailSpans = (kHistory + 2 * (kSpan - 1)) / kSpan;
  static constexpr int kRowsAtOnce = kThreads / kBodySpans;
  static_assert(kRowsAtOnce % kSpan == 0, "the rows that a thread copies have the same lead");
  static_assert(kChannels * kHistory <= kThreads, "a thread takes one element of the state");

 public:
  /// In spans. One more after each column, and after every eight, spreads them over the banks.
  static constexpr __device__ unsigned sharedOffset(unsigned row) {
    return row * (kBodySpans + kTailSpans) + row / kLanes + row / (8 * kLanes);
  }

  __device__ TransposedTile(const ConvArgs& args, uint4* shared)
      : args_(args),
        shared_(shared),
        firstToken_(convBlockY(args) * kTokens),
        firstChannel_(blockIdx.x * kChannels),
        corner_(convElements<Type>(args.input) + convBlockZ(args) * args.inputSeqStride +
                firstChannel_ * args.inputChannelStride + firstToken_ - kHistory) {}

  __device__ void run() const {
    // All else is worked out while the copies are under way.
    startBodies();
    startTails();
    const unsigned firstRow = threadIdx.x % kColumns * kLanes;
    const unsigned channel = firstChannel_ + firstRow;
    Taps<Type, kWidth, kLanes> taps(args_, min(channel, args_.channels - kLanes));
    const unsigned start = threadIdx.x / kColumns * kRun;
    const unsigned token = firstToken_ + start;
    const int count = channel < args_.channels ? args_.tokens - token : 0;
    const Code* codes[kLanes];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) codes[lane] = sharedRow(firstRow + lane) + start;
    auto* output = convElements<Type>(args_.output) + convBlockZ(args_) * args_.outputSeqStride +
                   token * args_.outputTokenStride + channel;
    if (args_.slots || startsFromState()) {
      const auto sequence = Sequence::at<true>(args_, convBlockZ(args_));
      if (!sequence.isLive) return awaitCopies();
      if (startsFromState()) exchangeState(sequence);
    }
    taps.widen();
    awaitCopies();
    if (count <= 0) return;

    float inputs[kLanes][kHistory + kRun];
#pragma unroll
    for (int at = 0; at < kHistory + kRun; ++at) {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) inputs[lane][at] = Type::widen(codes[lane][at], 0);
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
      storeIf(at < count, output, values);
      output += args_.outputTokenStride;
    }
  }

 private:
  __device__ const Code* inputRow(unsigned row) const {
    return corner_ + row * args_.inputChannelStride;
  }
  /// How many elements of a row's first span come before the tile.
  __device__ int leadOf(unsigned row) const {
    const unsigned corner = reinterpret_cast<uint64_t>(corner_) / sizeof(Code);
    return (corner + row * static_cast<unsigned>(args_.inputChannelStride)) % kSpan;
  }
  __device__ Code* sharedRow(unsigned row) const {
    return reinterpret_cast<Code*>(shared_ + sharedOffset(row)) + leadOf(row);
  }
  __device__ bool startsFromState() const { return args_.historyInState && firstToken_ == 0; }
  __device__ const uint4* inputSpans(unsigned row) const {
    const uint64_t address = reinterpret_cast<uint64_t>(inputRow(row));
    return reinterpret_cast<const uint4*>(address / kConvSpanBytes * kConvSpanBytes);
  }

  /// Neighbouring threads take neighbouring spans. Those of a whole tile need no check.
  __device__ void startBodies() const {
    unsigned row = threadIdx.x / kBodySpans;
    const unsigned span = threadIdx.x % kBodySpans;
    if (firstChannel_ + kChannels > args_.channels || firstToken_ + kTokens > args_.tokens ||
        startsFromState()) {
#pragma unroll 1
      for (; row < kChannels; row += kRowsAtOnce) startChecked(row, span);
      return;
    }
    if (sizeof(Code) == 4 && args_.tokens >= kConvLongRowTokens) return startWhole<2>(row, span);
    startWhole<1>(row, span);
  }

  template <int kLines>
  __device__ void startWhole(unsigned row, unsigned span) const {
    const uint4* from = inputSpans(row) + span;
#pragma unroll
    for (int step = 0; step < kChannels; step += kRowsAtOnce) {
      startCopy<kLines>(shared_ + sharedOffset(row) + span + sharedOffset(step), from);
      from += kRowsAtOnce / kSpan * args_.inputChannelStride;
    }
  }

  /// A few full warps were measured faster than a few threads of every warp.
  __device__ void startTails() const {
    if (threadIdx.x >= kChannels * kTailSpans) return;
    startChecked(threadIdx.x / kTailSpans, kBodySpans + threadIdx.x % kTailSpans);
  }

  /// Copies what the tile needs of a span, as far as the input holds it.
  __device__ void startChecked(unsigned row, unsigned span) const {
    const int token = firstToken_ + span * kSpan - leadOf(row) - kHistory;
    const int end = min(args_.tokens, firstToken_ + kTokens);
    const int oldest = args_.historyInState ? 0 : -kHistory;
    if (firstChannel_ + row >= args_.channels || token >= end || token + kSpan <= oldest) return;
    startCopy(shared_ + sharedOffset(row) + span, inputSpans(row) + span,
              min(end - token, kSpan) * sizeof(Code));
  }

  /// Puts the history before the tile's rows. A thread reads and saves the same element, so the
  /// state may be updated in place. The sequence has at least kHistory tokens.
  __device__ void exchangeState(const Sequence& sequence) const {
    const unsigned row = threadIdx.x % kChannels;
    const unsigned at = threadIdx.x / kChannels;
    const bool hasElement = at < kHistory && firstChannel_ + row < args_.channels;
    Pack<Type, 1> history = {};
    if (hasElement) {
      const State<Type, kHistory, 1> state(args_, sequence, firstChannel_ + row);
      history = state.loadElement(at);
      if (args_.finalState) state.storeRow(at, {inputRow(row)[args_.tokens + at]});
    }
    // A copy may write there too.
    awaitCopies();
    if (hasElement) sharedRow(row)[at] = history.code;
  }

  const ConvArgs& args_;
  uint4* const shared_;
  const unsigned firstToken_;
  const unsigned firstChannel_;
  /// The oldest input that the tile's first output needs.
  const Code* const corner_;
};

template <class Type, int kWidth, int kRun, int kColumns, int kThreads>
__device__ void convTransposing(const ConvArgs& args) {
  using Tile = TransposedTile<Type, kWidth, kRun, kColumns, kThreads>;
  __shared__ uint4 shared[Tile::sharedOffset(kColumns * kConvTransposeLanes)];
  Tile(args, shared).run();
}

}  // namespace gb10
