#include "ssm/launches.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "ssm/grid.h"
#include "ssm/serving_launches.h"

namespace gb10 {
namespace {

bool rowsAreVectors(const ConvArgs& args, unsigned elementBytes) {
  const unsigned bytes = kConvVectorLanes * elementBytes;
  // A stride along an axis of one element is never used.
  const auto keepsAlignment = [](uint64_t stride, uint64_t count) {
    return count == 1 || stride % kConvVectorLanes == 0;
  };
  return args.channels % kConvVectorLanes == 0 && isAligned(args.input, bytes) &&
         isAligned(args.output, bytes) && isAligned(args.bias, bytes) &&
         keepsAlignment(args.inputTokenStride, uint64_t{args.tokens} + args.width - 1) &&
         keepsAlignment(args.outputTokenStride, args.tokens) &&
         keepsAlignment(args.inputSeqStride, args.seqs) &&
         keepsAlignment(args.outputSeqStride, args.seqs);
}

struct KernelPath {
  std::string name;
  unsigned lanes;
};

KernelPath pathOf(const ConvArgs& args, unsigned elementBytes) {
  if (!rowsAreVectors(args, elementBytes)) return {"scalar", 1};
  const bool hasOwnKernel = args.width >= 2 && args.width <= 4 && args.weightStride == args.width &&
                            isAligned(args.weights, kConvWeightPackBytes);
  return {hasOwnKernel ? "width" + std::to_string(args.width) : "vector", kConvVectorLanes};
}

unsigned tileTokensOf(unsigned elementBytes) {
  return elementBytes == 4 ? kConvTileTokens<4> : kConvTileTokens<2>;
}

/// For a conv that one grid holds.
ConvLaunch oneLaunch(const ConvArgs& args, std::string_view type) {
  const unsigned elementBytes = elementBytesOf(type);
  const KernelPath path = pathOf(args, elementBytes);
  const bool fillsTile = args.tokens >= tileTokensOf(elementBytes);
  const uint64_t tiles = ceilDivide(args.tokens, fillsTile ? tileTokensOf(elementBytes) : 1);
  const unsigned height = std::bit_floor(std::min(tiles, kMaxBlockHeight));
  const Dim3 block(kConvBlockThreads / height, height);
  const Dim3 grid(ceilDivide(args.channels / path.lanes, block.x), ceilDivide(tiles, height),
                  args.seqs);
  std::string kernel = fillsTile ? "ssm_conv_tile_" : "ssm_conv_token_";
  return {kernel.append(path.name).append("_").append(type), grid, block, args, true};
}

}  // namespace

std::vector<ConvLaunch> tunedLaunches(const ConvArgs& args, std::string_view type) {
  if (isEmpty(args)) return {};
  if (!isBasic(args)) return servingLaunches(args, type);
  const unsigned elementBytes = elementBytesOf(type);
  const uint64_t maxTokens = kMaxGridHeight * kMaxBlockHeight * tileTokensOf(elementBytes);

  std::vector<ConvLaunch> launches;
  for (uint64_t seq = 0; seq < args.seqs; seq += kMaxGridHeight) {
    for (uint64_t token = 0; token < args.tokens; token += maxTokens) {
      ConvArgs part = args;
      part.seqs = std::min(args.seqs - seq, kMaxGridHeight);
      part.tokens = std::min(args.tokens - token, maxTokens);
      part.input = static_cast<const char*>(args.input) +
                   (seq * args.inputSeqStride + token * args.inputTokenStride) * elementBytes;
      part.output = static_cast<char*>(args.output) +
                    (seq * args.outputSeqStride + token * args.outputTokenStride) * elementBytes;
      launches.push_back(oneLaunch(part, type));
    }
  }
  return launches;
}

std::vector<ConvLaunch> plainLaunches(const ConvArgs& args, std::string_view type) {
  if (isEmpty(args)) return {};
  if (!isBasic(args)) return plainServingLaunches(args, type);
  constexpr unsigned kThreads = 256;
  const uint64_t outputs = uint64_t{args.seqs} * args.tokens * args.channels;
  const Dim3 grid(std::min<uint64_t>(ceilDivide(outputs, kThreads), 1 << 14));
  return {{std::string("ssm_conv_plain_").append(type), grid, kThreads, args}};
}

}  // namespace gb10
