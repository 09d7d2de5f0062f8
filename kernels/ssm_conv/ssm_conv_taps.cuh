// The weights and biases of a thread's neighbouring channels, and the sum that they make.
#pragma once

#include "common.cuh"
#include "ssm_conv_args.h"
#include "ssm_conv_pack.cuh"

namespace gb10 {

/// The constructor only issues the loads. widen() waits for them, so it comes after a thread's
/// other loads. Several lanes need weights without padding that are aligned, like the bias, to 16.
template <class Type, int kWidth, int kLanes>
class Taps {
 public:
  using Row = Pack<Type, kLanes>;

  __device__ Taps(const ConvArgs& args, unsigned channel)
      : silu_(args.silu != 0), areNarrow_(sizeof(typename Type::Code) == 2 && !args.f32Weights) {
    areNarrow_ ? load<typename Type::Code>(args, channel) : load<unsigned>(args, channel);
  }

  __device__ void widen() {
    if (!areNarrow_) return;
    widenInPlace(weights_);
    widenInPlace(bias_);
  }

  /// `inputAt(tap)` gives the lane's input under a tap.
  template <class InputAt>
  __device__ float output(int lane, InputAt inputAt) const {
    float sum = __uint_as_float(bias_[lane]);
#pragma unroll
    for (int tap = kOmit ? 1 : 0; tap < kWidth; ++tap) {
      sum = fmaf(inputAt(tap), __uint_as_float(weights_[lane * kWidth + tap]), sum);
    }
    const float activated = fastSilu(sum);
    return silu_ ? activated : sum;
  }

  /// Of kWidth rows, the oldest first.
  __device__ Row outputs(const Row* rows) const {
    float values[kLanes];
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      values[lane] = output(lane, [&](int tap) { return rows[tap].at(lane); });
    }
    Row result;
    result.set(values);
    return result;
  }

  /// The outputs of one more token, which then takes its place in the window.
  __device__ Row advance(Row (&window)[kWidth - 1], Row newest) const {
    Row rows[kWidth];
#pragma unroll
    for (int row = 0; row < kWidth; ++row) rows[row] = row < kWidth - 1 ? window[row] : newest;
#pragma unroll
    for (int row = 1; row < kWidth; ++row) window[row - 1] = rows[row];
    return outputs(rows);
  }

 private:
  template <class Code>
  __device__ void load(const ConvArgs& args, unsigned channel) {
    loadCodes(static_cast<const Code*>(args.weights) + channel * args.weightStride, weights_);
    if (args.bias) loadCodes(static_cast<const Code*>(args.bias) + channel, bias_);
  }

  template <class Code, int kCount>
  static __device__ void loadCodes(const Code* from, unsigned (&words)[kCount]) {
    if constexpr (kLanes == 1) {
#pragma unroll
      for (int index = 0; index < kCount; ++index) words[index] = from[index];
    } else {
      constexpr int kWords = kCount * sizeof(Code) / 4;
      constexpr int kAtOnce = kWords % 4 == 0 ? 4 : kWords % 2 == 0 ? 2 : 1;
#pragma unroll
      for (int first = 0; first < kWords; first += kAtOnce) {
        const auto pack = reinterpret_cast<const Pack<ConvF32, kAtOnce>*>(from)[first / kAtOnce];
#pragma unroll
        for (int index = 0; index < kAtOnce; ++index) words[first + index] = pack.codeAt(index);
      }
    }
  }

  template <int kCount>
  static __device__ void widenInPlace(unsigned (&words)[kCount]) {
    constexpr int kPerWord = kLanes == 1 ? 1 : 2;
#pragma unroll
    for (int index = kCount - 1; index >= 0; --index) {
      words[index] = __float_as_uint(Type::widen(words[index / kPerWord], index % kPerWord));
    }
  }

  const bool silu_;
  const bool areNarrow_;
  unsigned weights_[kLanes * kWidth] = {};
  unsigned bias_[kLanes] = {};
};

}  // namespace gb10
