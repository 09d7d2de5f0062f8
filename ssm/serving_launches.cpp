#include "ssm/serving_launches.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "kernels/ssm_conv/ssm_conv_tiles.h"
#include "ssm/grid.h"

namespace gb10 {
namespace {

// The tiled kernels count tokens and channels in an int, with room to spare.
constexpr unsigned kLargestTiledSize = 1U << 30;
// Up to here a thread goes along a whole sequence, whichever way the tensors lie.
constexpr unsigned kLongestWalk = 8;
// Up to so many outputs an update is all latency, which is least with one channel a thread.
constexpr uint64_t kLargestScalarUpdate = 1 << 16;
// An update was measured faster when so many sequences take the same channels at the same time.
constexpr uint64_t kLargestUpdateGroup = 64;
// 16-bit rows of up to so many spans that save a state were measured faster with half a warp each.
constexpr uint64_t kLongestSharedRow = 256;
// Up to so many bytes of output, about one wave of blocks, narrow tiles were measured faster.
constexpr uint64_t kLargestNarrowTranspose = 1 << 23;

/// A kernel with a grid that may be higher or deeper than a real one.
struct Work {
  std::string path;
  uint64_t x = 1;
  uint64_t y = 1;
  uint64_t z = 1;
  Dim3 block = kConvBlockThreads;
  ConvStateAccess stateAccess = ConvStateAccess::kElements;
};

class Planner {
 public:
  Planner(const ConvArgs& given, std::string_view type)
      : args_(given),
        type_(type),
        bytes_(elementBytesOf(type)),
        tiles_(bytes_ == 4 ? kConvTiles<4> : kConvTiles<2>),
        readsSpans_(given.inputTokenStride == 1 && isAligned(given.input, kConvSpanBytes)) {
    if (!given.historyInState) takeHistoryAsState();
  }

  std::vector<ConvLaunch> tuned() const {
    const std::optional<Work> fast =
        args_.width >= 2 && args_.width <= 4 ? fastest() : std::nullopt;
    return fast ? launches(*fast, "_width" + std::to_string(args_.width) + '_', true)
                : launches(general(), "_", true);
  }

  std::vector<ConvLaunch> plain() const {
    Work work = general();
    work.path = "plain_general";
    return launches(work, "_", false);
  }

 private:
  void takeHistoryAsState() {
    args_.initialState = args_.input;
    args_.stateSlotStride = args_.inputSeqStride;
    args_.stateTokenStride = args_.inputTokenStride;
    args_.stateChannelStride = args_.inputChannelStride;
    args_.slotCount = args_.seqs;
    args_.input = static_cast<const char*>(args_.input) +
                  uint64_t{args_.width - 1} * args_.inputTokenStride * bytes_;
  }

  std::optional<Work> fastest() const {
    const bool isTiled = std::max(args_.tokens, args_.channels) <= kLargestTiledSize;
    if (args_.tokens <= kLongestWalk || args_.accepted != nullptr || args_.output == args_.input) {
      return isUpdate() ? update() : steps();
    }
    if (!isTiled) return std::nullopt;
    if (inputIsVectors(tiles_.packedLanes) && outputIsVectors(tiles_.packedLanes)) {
      return args_.tokens < tiles_.packedTokens + args_.width - 1 ? steps() : packed();
    }
    if (readsSpans_ && args_.outputTokenStride == 1) return alongTime();
    if (readsSpans_ && !isPacked() && outputIsVectors(kConvTransposeLanes)) return transposing();
    return std::nullopt;
  }

  bool isPacked() const { return args_.seqStarts != nullptr; }
  /// Of the batch: packed sequences are one run of tokens.
  uint64_t depth() const { return isPacked() ? 1 : args_.seqs; }
  uint64_t averageTokens() const { return ceilDivide(args_.tokens, isPacked() ? args_.seqs : 1); }

  /// A stride along an axis of one element is never used.
  static bool keeps(unsigned lanes, uint64_t stride, uint64_t count) {
    return count == 1 || stride % lanes == 0;
  }

  bool inputIsVectors(unsigned lanes) const {
    return args_.inputChannelStride == 1 && isAligned(args_.input, lanes * bytes_) &&
           keeps(lanes, args_.inputTokenStride, args_.tokens) &&
           keeps(lanes, args_.inputSeqStride, depth());
  }

  /// The weights and the bias go with the output's channels.
  bool outputIsVectors(unsigned lanes) const {
    const bool tapsAreVectors = args_.weightStride == args_.width &&
                                isAligned(args_.weights, kConvWeightPackBytes) &&
                                isAligned(args_.bias, kConvWeightPackBytes);
    return args_.outputChannelStride == 1 && args_.channels % lanes == 0 &&
           isAligned(args_.output, lanes * bytes_) &&
           keeps(lanes, args_.outputTokenStride, args_.tokens) &&
           keeps(lanes, args_.outputSeqStride, depth()) && (tapsAreVectors || lanes == 1);
  }

  ConvStateAccess stateAccess(unsigned lanes) const {
    if (!isAligned(args_.initialState, lanes * bytes_) ||
        !isAligned(args_.finalState, lanes * bytes_) ||
        !keeps(lanes, args_.stateSlotStride, args_.slotCount)) {
      return ConvStateAccess::kElements;
    }
    const unsigned rows = args_.accepted != nullptr ? args_.stateRows : args_.width - 1;
    if (args_.stateChannelStride == 1 && keeps(lanes, args_.stateTokenStride, rows)) {
      return ConvStateAccess::kRows;
    }
    const bool isOneRun = args_.accepted == nullptr && args_.stateTokenStride == 1 &&
                          args_.stateChannelStride == rows;
    return isOneRun ? ConvStateAccess::kChannels : ConvStateAccess::kElements;
  }

  bool stepsInVectors() const {
    return args_.channels <= kLargestTiledSize && inputIsVectors(tiles_.stepLanes) &&
           outputIsVectors(tiles_.stepLanes);
  }

  bool isUpdate() const {
    return args_.tokens == 1 && !isPacked() && args_.accepted == nullptr &&
           args_.hasInitialState == nullptr && args_.initialState != nullptr &&
           args_.inputChannelStride == 1 && args_.outputChannelStride == 1;
  }

  uint64_t blocksAcross(unsigned lanes, unsigned threads = kConvBlockThreads) const {
    return ceilDivide(args_.channels, uint64_t{lanes} * threads);
  }

  Work update() const {
    const ConvStateAccess access = stateAccess(tiles_.stepLanes);
    if (!stepsInVectors() || access == ConvStateAccess::kElements ||
        uint64_t{args_.channels} * args_.seqs <= kLargestScalarUpdate) {
      return updateWith("update_scalar", 1, 1);
    }
    // Weights of twice the inputs' size are worth sharing among the warps of a block.
    return updateWith(access == ConvStateAccess::kRows ? "update_rows" : "update_channels",
                      tiles_.stepLanes, args_.f32Weights ? kMaxBlockHeight : 1);
  }

  Work updateWith(std::string path, unsigned lanes, unsigned seqsInBlock) const {
    const Dim3 block(kConvBlockThreads / seqsInBlock, seqsInBlock);
    const uint64_t groups = ceilDivide(args_.seqs, kLargestUpdateGroup);
    return {std::move(path), ceilDivide(args_.seqs, groups * seqsInBlock),
            blocksAcross(lanes, block.x), groups, block};
  }

  Work steps() const {
    if (!stepsInVectors()) return {"steps_scalar", blocksAcross(1), args_.seqs};
    return {.path = "steps_vector",
            .x = blocksAcross(tiles_.stepLanes),
            .y = args_.seqs,
            .stateAccess = stateAccess(tiles_.stepLanes)};
  }

  Work packed() const {
    const uint64_t rows = (isPacked() ? args_.seqs : 1) +
                          ceilDivide(args_.tokens - (args_.width - 1), tiles_.packedTokens);
    const Dim3 block(kConvPackedColumns, kConvPackedRows);
    return {"packed",
            blocksAcross(tiles_.packedLanes, block.x),
            ceilDivide(rows, block.y),
            depth(),
            block,
            stateAccess(tiles_.packedLanes)};
  }

  Work alongTime() const {
    const unsigned span = kConvSpanBytes / bytes_;
    const bool isEven =
        !isPacked() && args_.tokens % span == 0 && isAligned(args_.input, kConvSpanBytes) &&
        isAligned(args_.output, kConvSpanBytes) &&
        keeps(span, args_.inputChannelStride | args_.outputChannelStride, args_.channels) &&
        keeps(span, args_.inputSeqStride | args_.outputSeqStride, args_.seqs);
    const uint64_t spans = ceilDivide(averageTokens() + (isEven ? 0 : span - 1), span);
    const unsigned spansInThread = isEven ? kConvEvenSpans : kConvRaggedSpans;
    // Short rows share a warp, so that few of its threads idle and few warps handle a state.
    const bool isWide =
        isEven && (bytes_ == 4 || args_.finalState == nullptr || spans > kLongestSharedRow);
    const unsigned along = std::clamp<uint64_t>(std::bit_floor(spans / 4), 8, isWide ? 32 : 16);
    const Dim3 block(along, kConvBlockThreads / along);
    return {isEven ? "time_even" : "time_ragged",
            ceilDivide(spans, uint64_t{along} * spansInThread), ceilDivide(args_.channels, block.y),
            args_.seqs, block};
  }

  Work transposing() const {
    const auto tokensOf = [&](ConvTransposeBlock block) {
      return block.threads / block.columns * block.run;
    };
    const bool isNarrow =
        args_.tokens >= tokensOf(tiles_.narrow) &&
        uint64_t{args_.channels} * args_.tokens <= kLargestNarrowTranspose / bytes_ / args_.seqs;
    const ConvTransposeBlock block = isNarrow ? tiles_.narrow : tiles_.wide;
    return {isNarrow ? "transpose_narrow" : "transpose_wide",
            blocksAcross(kConvTransposeLanes, block.columns),
            ceilDivide(args_.tokens, tokensOf(block)), args_.seqs, block.threads};
  }

  /// Its threads go round again for the runs that the grid lacks.
  Work general() const {
    const uint64_t runs = ceilDivide(averageTokens(), kConvGeneralRunTokens);
    return {"general", blocksAcross(1), std::min(runs, kMaxGridHeight), args_.seqs};
  }

  std::vector<ConvLaunch> launches(const Work& work, const std::string& infix, bool waits) const {
    const std::string kernel = "ssm_conv_" + work.path + infix + std::string(type_);
    std::vector<ConvLaunch> all;
    for (uint64_t z = 0; z < work.z; z += kMaxGridHeight) {
      for (uint64_t y = 0; y < work.y; y += kMaxGridHeight) {
        ConvArgs part = args_;
        part.stateAccess = work.stateAccess;
        part.originY = y;
        part.originZ = z;
        const Dim3 grid(work.x, std::min(work.y - y, kMaxGridHeight),
                        std::min(work.z - z, kMaxGridHeight));
        all.push_back({kernel, grid, work.block, part, waits});
      }
    }
    return all;
  }

  ConvArgs args_;
  const std::string_view type_;
  const unsigned bytes_;
  const ConvTiles tiles_;
  /// Time is contiguous in the input, and no aligned span starts before its base.
  const bool readsSpans_;
};

}  // namespace

std::vector<ConvLaunch> servingLaunches(const ConvArgs& args, std::string_view type) {
  return Planner(args, type).tuned();
}

std::vector<ConvLaunch> plainServingLaunches(const ConvArgs& args, std::string_view type) {
  return Planner(args, type).plain();
}

}  // namespace gb10
