// The SSM conv's prefill with a state and contiguous channels, on packed sequences or a batch.
//
// Tiles lie over the tokens without regard to sequences, so their loads wait for no index. A tile
// stores only the outputs whose whole window is in one sequence. The grid's first rows do the rest,
// a thread for each sequence. Its x runs over channels, y over tokens, and z over a batch.
#pragma once

#include "ssm_conv_tiles.h"
#include "ssm_conv_walker.cuh"

namespace gb10 {

/// The bits from `begin` up to `end`, of the lowest `count`.
inline __device__ unsigned bitRange(int begin, int end, int count) {
  return ((1U << min(max(end, 0), count)) - 1) & (~0U << min(max(begin, 0), count));
}

/// A sequence at most 31 before the one that holds a token. A warp searches 32 ways at once.
inline __device__ unsigned sequenceNear(const ConvArgs& args, int token) {
  unsigned first = 0;
#pragma unroll 1
  for (unsigned count = args.seqs; count > 32;) {
    count = (count + 31) / 32;
    const unsigned probe = first + threadIdx.x % 32 * count;
    const bool isBefore = probe < args.seqs && args.seqStarts[probe] <= token;
    first += (max(__popc(__ballot_sync(~0U, isBefore)), 1) - 1) * count;
  }
  return first;
}

/// A bit for each of a tile's tokens that it should store. A whole warp calls this.
template <int kWidth, int kTokens>
__device__ unsigned tokensToStore(const ConvArgs& args, int first) {
  const auto isPadding = [&](unsigned index) {
    return args.slots && static_cast<unsigned>(args.slots[index]) >= args.slotCount;
  };
  if (!args.seqStarts) return isPadding(convBlockZ(args)) ? 0 : ~0U;
  unsigned tokens = 0;
  bool isPast = false;
#pragma unroll 1
  for (unsigned index = sequenceNear(args, first) + threadIdx.x % 32; !isPast; index += 32) {
    unsigned end = ~0U;
    if (index < args.seqs) {
      const unsigned start = args.seqStarts[index];
      end = args.seqStarts[index + 1];
      const bool hasSlot = !isPadding(index);
      if (hasSlot && start < end && end <= args.tokens) {
        tokens |= bitRange(start + kWidth - 1 - first, end - first, kTokens);
      }
    }
    isPast = __any_sync(~0U, end >= first + kTokens);
  }
  return __reduce_or_sync(~0U, tokens);
}

template <class Type, int kWidth, int kLanes, int kTokens>
__device__ void convTile(const ConvArgs& args, unsigned first, unsigned channel) {
  using Row = Pack<Type, kLanes>;
  const auto* input = convElements<Type>(args.input) + convBlockZ(args) * args.inputSeqStride +
                      (first - (kWidth - 1)) * args.inputTokenStride + channel;
  Row rows[kTokens + kWidth - 1];
#pragma unroll
  for (Row& row : rows) {
    row = *reinterpret_cast<const Row*>(input);
    input += args.inputTokenStride;
  }
  Taps<Type, kWidth, kLanes> taps(args, channel);
  const unsigned stored = tokensToStore<kWidth, kTokens>(args, first);
  taps.widen();

  auto* output = convElements<Type>(args.output) + convBlockZ(args) * args.outputSeqStride +
                 first * args.outputTokenStride + channel;
#pragma unroll
  for (int token = 0; token < kTokens; ++token) {
    const Row values = taps.outputs(rows + token);
    if (stored >> token & 1) *reinterpret_cast<Row*>(output) = values;
    output += args.outputTokenStride;
  }
}

template <class Type, int kWidth, int kLanes, int kTokens>
__device__ void convPacked(const ConvArgs& args) {
  const unsigned channel = (blockIdx.x * kConvPackedColumns + threadIdx.x) * kLanes;
  const unsigned row = convBlockY(args) * kConvPackedRows + threadIdx.y;
  const unsigned walkers = args.seqStarts ? args.seqs : 1;
  if (row < walkers) {
    if (channel >= args.channels) return;
    Walker<Type, kWidth, kLanes>(args, row + convBlockZ(args), channel).walkEnds();
    return;
  }
  const unsigned first = (row - walkers) * kTokens + kWidth - 1;
  if (first >= args.tokens) return;
  // What would pass an end moves back over its neighbour, and stores the same bits again.
  convTile<Type, kWidth, kLanes, kTokens>(args, min(first, args.tokens - kTokens),
                                          min(channel, args.channels - kLanes));
}

}  // namespace gb10
