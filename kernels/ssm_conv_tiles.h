// How the kernels of ssm_conv_serving.cu divide their work. The sizes were measured on Hopper.
#pragma once

namespace gb10 {

/// The sizes that depend on the bytes of an element. Lanes are a thread's neighbouring channels.
struct ConvTiles {
  unsigned stepLanes;
  unsigned packedLanes;
  unsigned packedTokens;
  unsigned transposeLanes;
  /// A thread's tokens, and a block's threads along the channels and in all.
  unsigned transposeRun;
  unsigned transposeColumns;
  unsigned transposeThreads;
};

template <unsigned kElementBytes>
constexpr ConvTiles kConvTiles =
    kElementBytes == 4 ? ConvTiles{2, 2, 8, 2, 4, 16, 256} : ConvTiles{4, 4, 6, 2, 8, 16, 128};

constexpr unsigned kConvUpdateSeqs = 2;
constexpr unsigned kConvStepTokensAhead = 4;

/// The unit in which contiguous time is read, and how many of them a thread takes.
constexpr unsigned kConvSpanBytes = 16;
constexpr unsigned kConvEvenSpans = 2;
constexpr unsigned kConvRaggedSpans = 4;

constexpr unsigned kConvGeneralRunTokens = 16;

}  // namespace gb10
