// The SSM conv with a state, for any width, strides and alignment. A thread takes one channel over
// runs of tokens. The grid's x runs over channels, y over runs, z over sequences.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_tiles.h"

namespace gb10 {

template <class Type, class Silu>
__device__ void generalConv(const ConvArgs& args, Silu silu) {
  const uint64_t channel = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto sequence = Sequence::at(args, convBlockZ(args));
  if (channel >= args.channels || !sequence.isLive) return;

  const uint64_t history = args.width - 1;
  const uint64_t stateChannel = channel * args.stateChannelStride;
  // The history, then the tokens.
  const auto codeAt = [&](uint64_t row) -> unsigned {
    if (row >= history) {
      return convElements<Type>(args.input)[sequence.input + channel * args.inputChannelStride +
                                            (row - history) * args.inputTokenStride];
    }
    const uint64_t offset = sequence.history + stateChannel + row * args.stateTokenStride;
    return sequence.hasHistory ? convElements<Type>(args.initialState)[offset] : 0;
  };
  const auto weightAt = [&](const void* tensor, uint64_t index) {
    return args.f32Weights ? static_cast<const float*>(tensor)[index]
                           : Type::widen(convElements<Type>(tensor)[index], 0);
  };

  // The first run has every output that needs the state, so its thread may overwrite that.
  const uint64_t run = max(history, uint64_t{kConvGeneralRunTokens});
  for (uint64_t first = blockIdx.y * run; first < sequence.length; first += gridDim.y * run) {
#pragma unroll 1
    for (uint64_t token = first; token < min(first + run, uint64_t{sequence.length}); ++token) {
      float sum = args.bias ? weightAt(args.bias, channel) : 0.0F;
#pragma unroll 1
      for (unsigned tap = kOmit ? 1 : 0; tap < args.width; ++tap) {
        sum = fmaf(Type::widen(codeAt(token + tap), 0),
                   weightAt(args.weights, channel * args.weightStride + tap), sum);
      }
      convElements<Type>(args.output)[sequence.output + channel * args.outputChannelStride +
                                      token * args.outputTokenStride] =
          Type::narrow(args.silu != 0 ? silu(sum) : sum, 0.0F);
    }
  }
  if (blockIdx.y != 0 || !args.finalState) return;

  // Rows move towards row 0, so none is overwritten before it is read.
  const uint64_t dropped = args.accepted ? 1 : sequence.length;
  auto* state = convElements<Type>(args.finalState) + sequence.state + stateChannel;
#pragma unroll 1
  for (uint64_t row = dropped; row < history + sequence.length; ++row) {
    state[(row - dropped) * args.stateTokenStride] = codeAt(row);
  }
}

}  // namespace gb10
