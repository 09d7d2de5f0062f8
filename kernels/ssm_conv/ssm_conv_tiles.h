// How the kernels of ssm_conv_serving.cu divide their work. The sizes were measured on Hopper.
#pragma once

#include "ssm_conv_args.h"

namespace gb10 {

/// A block of the conv from time to channels.
struct ConvTransposeBlock {
  /// Its threads along the channels, and in all.
  unsigned columns;
  unsigned threads;
  /// A thread's tokens.
  unsigned run;
  /// The threads that an SM should hold.
  unsigned resident;
};

/// The sizes that depend on the bytes of an element. Lanes are a thread's neighbouring channels.
struct ConvTiles {
  unsigned stepLanes;
  unsigned packedLanes;
  unsigned packedTokens;
  ConvTransposeBlock wide;
  ConvTransposeBlock narrow;
};

template <unsigned kElementBytes>
constexpr ConvTiles kConvTiles =
    kElementBytes == 4 ? ConvTiles{2, 2, 8, {32, 256, 16, 1024}, {8, 256, 4, 1536}}
                       : ConvTiles{4, 4, 6, {16, 128, 16, 1280}, {8, 128, 8, 1536}};

/// The packed kernel's block. With constants for blockDim, a short call was measured faster.
constexpr unsigned kConvPackedColumns = 32;
constexpr unsigned kConvPackedRows = kConvBlockThreads / kConvPackedColumns;

constexpr unsigned kConvTransposeLanes = 2;
/// From this length, rows of f32 were measured faster when L2 fetches two lines at a time.
constexpr unsigned kConvLongRowTokens = 4096;
constexpr unsigned kConvStepTokensAhead = 4;

/// The unit in which contiguous time is read, and how many of them a thread takes.
constexpr unsigned kConvSpanBytes = 16;
constexpr unsigned kConvEvenSpans = 2;
constexpr unsigned kConvRaggedSpans = 4;

constexpr unsigned kConvGeneralRunTokens = 16;

}  // namespace gb10
