#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/ssm_conv/ssm_conv_args.h"
#include "support/dim3.h"

namespace gb10 {

struct ConvLaunch {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  ConvArgs args;
  /// Built for sm_90 or later, the kernel itself waits for the stream's earlier work.
  bool mayBeDependent = false;
};

/// The launches of the tuned kernels that do a conv: none if it is empty, and several if it has
/// more tokens or sequences than a grid holds. `type` is "f32", "bf16" or "f16".
std::vector<ConvLaunch> tunedLaunches(const ConvArgs& args, std::string_view type);

/// The same for kernels/ssm_conv/ssm_conv.cu.
std::vector<ConvLaunch> plainLaunches(const ConvArgs& args, std::string_view type);

/// Whether it is a conv for kernels/ssm_conv/ssm_conv_tuned.cu: the history in the input, channels
/// contiguous, and one type. Any other is for kernels/ssm_conv/ssm_conv_serving.cu.
inline bool isBasic(const ConvArgs& args) {
  return !args.historyInState && !args.f32Weights && args.inputChannelStride == 1 &&
         args.outputChannelStride == 1;
}

inline bool isEmpty(const ConvArgs& args) {
  return args.channels == 0 || args.tokens == 0 || args.seqs == 0;
}

inline unsigned elementBytesOf(std::string_view type) { return type == "f32" ? 4 : 2; }

}  // namespace gb10
