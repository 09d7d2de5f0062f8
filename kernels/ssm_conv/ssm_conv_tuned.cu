// The SSM conv at memory speed. A thread takes a tile of a few channels and tokens, issues all of
// its loads, and only then computes, so that enough bytes are in flight. ssm/launches.cpp picks the
// kernel and its grid: x runs over channels, y over tokens, z over sequences.
#include "common.cuh"
#include "ssm_conv_args.h"
#include "ssm_conv_pack.cuh"

namespace gb10 {

/// One thread's outputs. Every path adds the taps in order, so all give the same bits.
template <class Type, int kLanes, int kTokens>
class Tile {
 public:
  __device__ explicit Tile(const ConvArgs& args)
      : args_(args),
        channel_((blockIdx.x * blockDim.x + threadIdx.x) * kLanes),
        token_((blockIdx.y * blockDim.y + threadIdx.y) * kTokens),
        isOutside_(channel_ >= args.channels || token_ >= args.tokens) {
    // The last tile moves back over its neighbour, whose outputs it stores again with the same
    // bits. That costs less than testing every row of every tile.
    token_ = min(token_, args.tokens - kTokens);
  }

  /// For weights without padding, which then come in a few wide loads.
  template <int kWidth>
  __device__ void runFixedWidth() {
    if (isOutside_) return;
    Values rows[kTokens + kWidth - 1];
    loadRows(0, rows);
    constexpr int kMostLanes = kConvWeightPackBytes / sizeof(typename Type::Code);
    constexpr int kWholeLanes = kWidth == 3 ? kLanes : kLanes * kWidth;
    constexpr int kPackLanes = kWholeLanes < kMostLanes ? kWholeLanes : kMostLanes;
    const auto* packs = reinterpret_cast<const Pack<Type, kPackLanes>*>(
        convElements<Type>(args_.weights) + uint64_t{channel_} * kWidth);
    float weights[kLanes][kWidth];
#pragma unroll
    for (int first = 0; first < kLanes * kWidth; first += kPackLanes) {
      const auto pack = *packs++;
#pragma unroll
      for (int index = first; index < first + kPackLanes; ++index) {
        weights[index / kWidth][index % kWidth] = pack.at(index - first);
      }
    }
    startFromBias();
    addTaps<kWidth>(rows, weights);
    finish();
  }

  __device__ void runAnyWidth() {
    if (isOutside_) return;
    startFromBias();
    unsigned tap = 0;
#pragma unroll 1
    for (; args_.width - tap >= 4; tap += 4) loadAndAddTaps<4>(tap);
#pragma unroll 1
    for (; tap < args_.width; ++tap) loadAndAddTaps<1>(tap);
    finish();
  }

 private:
  using Values = Pack<Type, kLanes>;

  template <int kRows>
  __device__ void loadRows(unsigned firstTap, Values (&rows)[kRows]) const {
    const auto* input = convElements<Type>(args_.input) + blockIdx.z * args_.inputSeqStride +
                        (uint64_t{token_} + firstTap) * args_.inputTokenStride + channel_;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      rows[row] = *reinterpret_cast<const Values*>(input);
      input += args_.inputTokenStride;
    }
  }

  __device__ void startFromBias() {
    const auto* address = convElements<Type>(args_.bias) + channel_;
    const Values bias = args_.bias ? *reinterpret_cast<const Values*>(address) : Values{};
#pragma unroll
    for (int token = 0; token < kTokens; ++token) {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) sums_[token][lane] = bias.at(lane);
    }
  }

  template <int kTaps>
  __device__ void addTaps(const Values (&rows)[kTokens + kTaps - 1],
                          const float (&weights)[kLanes][kTaps]) {
#pragma unroll
    for (int token = 0; token < kTokens; ++token) {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        float& sum = sums_[token][lane];
#pragma unroll
        for (int tap = kOmit ? 1 : 0; tap < kTaps; ++tap) {
          sum = fmaf(rows[token + tap].at(lane), weights[lane][tap], sum);
        }
      }
    }
  }

  template <int kTaps>
  __device__ void loadAndAddTaps(unsigned firstTap) {
    Values rows[kTokens + kTaps - 1];
    loadRows(firstTap, rows);
    float weights[kLanes][kTaps];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto* codes =
          convElements<Type>(args_.weights) + (channel_ + lane) * args_.weightStride + firstTap;
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) weights[lane][tap] = Type::widen(codes[tap], 0);
    }
    addTaps<kTaps>(rows, weights);
  }

  /// One branch for the whole tile lets the rows' exponentials overlap.
  __device__ void finish() { args_.silu != 0 ? store<true>() : store<false>(); }

  template <bool kSilu>
  __device__ void store() {
    auto* output = convElements<Type>(args_.output) + blockIdx.z * args_.outputSeqStride +
                   token_ * args_.outputTokenStride + channel_;
#pragma unroll
    for (int token = 0; token < kTokens; ++token) {
#pragma unroll
      for (float& sum : sums_[token]) sum = kSilu ? fastSilu(sum) : sum;
      Values values;
      values.set(sums_[token]);
      *reinterpret_cast<Values*>(output) = values;
      output += args_.outputTokenStride;
    }
  }

  const ConvArgs& args_;
  const unsigned channel_;
  unsigned token_;
  const bool isOutside_;
  float sums_[kTokens][kLanes];
};

// Without a number of blocks, ptxas saves registers by moving loads behind the arithmetic, and a
// thread then waits for memory twice.
#define GB10_CONV_KERNEL KERNEL __launch_bounds__(kConvBlockThreads, 8)

// Each path has a kernel for whole tiles, and one for sequences that are shorter than a tile.
#define GB10_CONV_PATH(path, Type, lanes, call)                          \
  GB10_CONV_KERNEL ssm_conv_tile_##path(ConvArgs args) {                 \
    awaitEarlierWork();                                                  \
    Tile<Type, lanes, kConvTileTokens<sizeof(Type::Code)>>(args).call(); \
  }                                                                      \
  GB10_CONV_KERNEL ssm_conv_token_##path(ConvArgs args) {                \
    awaitEarlierWork();                                                  \
    Tile<Type, lanes, 1>(args).call();                                   \
  }

#define GB10_CONV_PATHS(type, Type)                                       \
  GB10_CONV_PATH(width2_##type, Type, kConvVectorLanes, runFixedWidth<2>) \
  GB10_CONV_PATH(width3_##type, Type, kConvVectorLanes, runFixedWidth<3>) \
  GB10_CONV_PATH(width4_##type, Type, kConvVectorLanes, runFixedWidth<4>) \
  GB10_CONV_PATH(vector_##type, Type, kConvVectorLanes, runAnyWidth)      \
  GB10_CONV_PATH(scalar_##type, Type, 1, runAnyWidth)

GB10_CONV_PATHS(f32, ConvF32)
GB10_CONV_PATHS(bf16, ConvBf16)
GB10_CONV_PATHS(f16, ConvF16)

}  // namespace gb10
