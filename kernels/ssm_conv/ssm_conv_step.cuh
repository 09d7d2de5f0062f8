// The SSM conv in decode: a thread takes a few channels of one sequence, with all of its tokens.
// The grid's x runs over channels and y over sequences.
#pragma once

#include "ssm_conv_tiles.h"
#include "ssm_conv_walker.cuh"

namespace gb10 {

template <class Type, int kWidth, int kLanes>
__device__ void convStep(const ConvArgs& args) {
  const unsigned channel = (blockIdx.x * blockDim.x + threadIdx.x) * kLanes;
  const unsigned index = convBlockY(args) * blockDim.y + threadIdx.y;
  if (channel >= args.channels || index >= args.seqs) return;
  Walker<Type, kWidth, kLanes>(args, index, channel).template walk<kConvStepTokensAhead>();
}

}  // namespace gb10
