// What the host and the SSM conv kernels agree on.
#pragma once

namespace gb10 {

/// How a thread gets at the state of its few channels.
enum class ConvStateAccess : unsigned {
  kElements,
  /// One vector a row.
  kRows,
  /// The channels' rows are one run of vectors: time is contiguous, without padding.
  kChannels,
};

/// The one parameter of every conv kernel. Strides count elements. ssm/gb10cts_ssm.h has the rules.
///   output[s][t][c] = bias[c] + the sum over k of input[s][t + k][c] * weights[c][k]
/// A kernel starts by missing the constant cache for each 64 bytes that it reads of this, which
/// shows in a call of a few microseconds. So what it needs late, or seldom, comes last.
struct ConvArgs {
  const void* input;
  const void* weights;
  /// Null for no bias.
  const void* bias;
  void* output;
  unsigned long long inputTokenStride;
  unsigned long long inputSeqStride;
  unsigned long long weightStride;
  unsigned long long outputTokenStride;
  unsigned long long outputSeqStride;
  unsigned width;
  unsigned channels;
  unsigned tokens;
  unsigned seqs;
  unsigned silu;

  // kernels/ssm_conv/ssm_conv_tuned.cu reads nothing below, and takes only convs that leave it as
  // it is.
  /// The weights and the bias are f32, whatever the other tensors are.
  bool f32Weights = false;
  /// The input holds the tokens alone, without the width - 1 rows before them.
  bool historyInState = false;
  /// Set for each launch: what to add to blockIdx, where the work takes several grids.
  unsigned originY = 0;
  unsigned originZ = 0;
  unsigned long long inputChannelStride = 1;
  const void* initialState = nullptr;
  void* finalState = nullptr;
  unsigned long long stateSlotStride = 0;
  unsigned long long stateTokenStride = 0;
  unsigned long long stateChannelStride = 1;
  const int* seqStarts = nullptr;
  const int* slots = nullptr;
  unsigned slotCount = 0;
  /// Set for each launch.
  ConvStateAccess stateAccess = ConvStateAccess::kElements;
  unsigned long long outputChannelStride = 1;
  const unsigned char* hasInitialState = nullptr;
  const int* accepted = nullptr;
  unsigned stateRows = 0;
};

// A thread of the tuned kernel takes a pair of channels, or one where alignment allows no more,
// over a tile of tokens. The sizes were measured on Hopper: more channels cost registers for their
// weights, and with these tiles a prefill of 1536 channels and 2048 tokens is one wave of blocks.
constexpr unsigned kConvVectorLanes = 2;
template <unsigned kElementBytes>
constexpr unsigned kConvTileTokens = kElementBytes == 4 ? 12 : 6;
constexpr unsigned kConvBlockThreads = 128;
/// The most that one load of weights takes.
constexpr unsigned kConvWeightPackBytes = 16;

}  // namespace gb10
