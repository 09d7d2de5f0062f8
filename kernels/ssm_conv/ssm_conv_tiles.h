// How the kernels of ssm_conv_serving.cu divide their work. The sizes were measured on Hopper.
#pragma once

namespace gb10 {

/// A block of the conv from time to channels: its threads along the channels, and in all.
struct ConvTransposeBlock {
  unsigned columns;
  unsigned threads;
};

/// The sizes that depend on the bytes of an element. Lanes are a thread's neighbouring channels.
struct ConvTiles {
  unsigned stepLanes;
  unsigned packedLanes;
  unsigned packedTokens;
  /// A thread's tokens.
  unsigned transposeRun;
  ConvTransposeBlock wide;
  ConvTransposeBlock narrow;
};

template <unsigned kElementBytes>
constexpr ConvTiles kConvTiles = kElementBytes == 4 ? ConvTiles{2, 2, 8, 4, {16, 256}, {8, 256}}
                                                    : ConvTiles{4, 4, 6, 8, {16, 256}, {8, 128}};

constexpr unsigned kConvTransposeLanes = 2;
constexpr unsigned kConvStepTokensAhead = 4;

/// The unit in which contiguous time is read, and how many of them a thread takes.
constexpr unsigned kConvSpanBytes = 16;
constexpr unsigned kConvEvenSpans = 2;
constexpr unsigned kConvRaggedSpans = 4;

constexpr unsigned kConvGeneralRunTokens = 16;

}  // namespace gb10
