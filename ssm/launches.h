#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/ssm_conv_args.h"
#include "support/dim3.h"

namespace gb10 {

struct ConvLaunch {
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  ConvArgs args;
};

/// The launches of kernels/ssm_conv_tuned.cu that do a conv: none if it is empty, and several if
/// it has more tokens or sequences than a grid holds. `type` is "f32", "bf16" or "f16".
std::vector<ConvLaunch> tunedLaunches(const ConvArgs& args, std::string_view type);

/// The same for kernels/ssm_conv.cu.
std::vector<ConvLaunch> plainLaunches(const ConvArgs& args, std::string_view type);

inline bool isEmpty(const ConvArgs& args) {
  return args.channels == 0 || args.tokens == 0 || args.seqs == 0;
}

inline unsigned elementBytesOf(std::string_view type) { return type == "f32" ? 4 : 2; }

}  // namespace gb10
