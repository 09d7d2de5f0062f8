// Where one sequence's tokens and state lie. The kernels that use this get the history as a state:
// ssm/serving_launches.cpp turns a history that is in the input into one.
#pragma once

#include "common.cuh"
#include "ssm_conv_args.h"
#include "ssm_conv_pack.cuh"

namespace gb10 {

inline __device__ unsigned convBlockY(const ConvArgs& args) { return args.originY + blockIdx.y; }
inline __device__ unsigned convBlockZ(const ConvArgs& args) { return args.originZ + blockIdx.z; }

/// The host cannot see the indices, so a sequence with one out of range is skipped like padding.
struct Sequence {
  /// A kernel that gets only whole sequences of a batch, without speculation, may say so.
  template <bool kIsBatch = false>
  static __device__ Sequence at(const ConvArgs& args, unsigned index) {
    const bool isPacked = !kIsBatch && args.seqStarts;
    const bool speculates = !kIsBatch && args.accepted;
    // No load waits for another.
    const unsigned start = isPacked ? args.seqStarts[index] : 0;
    const unsigned end = isPacked ? args.seqStarts[index + 1] : args.tokens;
    const unsigned slot = args.slots ? args.slots[index] : index;
    const unsigned firstRow = speculates ? args.accepted[index] - 1U : 0;
    const bool isContinued = args.hasInitialState ? args.hasInitialState[index] != 0 : true;

    const unsigned mostTokens = args.stateRows + 2 - args.width;
    const bool fitsTokens = kIsBatch || (start < end && end <= args.tokens);
    const bool fitsState = !speculates || (firstRow < mostTokens && end - start <= mostTokens);
    return {slot < args.slotCount && fitsTokens && fitsState,
            isContinued && args.initialState,
            end - start,
            index * args.inputSeqStride + start * args.inputTokenStride,
            index * args.outputSeqStride + start * args.outputTokenStride,
            slot * args.stateSlotStride,
            slot * args.stateSlotStride + firstRow * args.stateTokenStride};
  }

  bool isLive;
  bool hasHistory;
  unsigned length;
  /// Offsets in elements, of channel 0: the first token, the slot, and the oldest row to read.
  uint64_t input;
  uint64_t output;
  uint64_t state;
  uint64_t history;
};

/// The state of a thread's neighbouring channels.
template <class Type, int kRows, int kLanes>
class State {
 public:
  using Row = Pack<Type, kLanes>;

  __device__ State(const ConvArgs& args, const Sequence& sequence, unsigned channel)
      : args_(args), sequence_(sequence), channelOffset_(channel * args.stateChannelStride) {}

  __device__ void load(Row (&rows)[kRows]) const {
    const auto* from = history();
#pragma unroll
    for (Row& row : rows) row = {};
    if (!sequence_.hasHistory) return;
    if (has(ConvStateAccess::kRows)) {
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        rows[row] = *reinterpret_cast<const Row*>(from + row * args_.stateTokenStride);
      }
    } else if (has(ConvStateAccess::kChannels)) {
      Row run[kRows];
#pragma unroll
      for (int part = 0; part < kRows; ++part) run[part] = reinterpret_cast<const Row*>(from)[part];
#pragma unroll
      for (int at = 0; at < kRows * kLanes; ++at) {
        rows[at % kRows].putCode(at / kRows, run[at / kLanes].codeAt(at % kLanes));
      }
    } else {
#pragma unroll
      for (int at = 0; at < kRows * kLanes; ++at) {
        rows[at % kRows].putCode(at / kRows, from[offsetOf(at % kRows, at / kRows)]);
      }
    }
  }

  /// One row of the thread's first channel.
  __device__ Pack<Type, 1> loadElement(unsigned row) const {
    if (!sequence_.hasHistory) return {};
    return {history()[offsetOf(row, 0)]};
  }

  __device__ void store(const Row (&rows)[kRows]) const {
    if (!args_.finalState) return;
    if (has(ConvStateAccess::kChannels)) {
      Row run[kRows];
      arrangeAsRun(rows, run);
#pragma unroll
      for (int part = 0; part < kRows; ++part) storeWhole(slot() + part * kLanes, run[part]);
    } else {
#pragma unroll
      for (int row = 0; row < kRows; ++row) storeRow(row, rows[row]);
    }
  }

  __device__ void storeRow(unsigned row, Row values) const {
    if (has(ConvStateAccess::kRows)) {
      storeWhole(slot() + offsetOf(row, 0), values);
    } else {
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) slot()[offsetOf(row, lane)] = values.codeAt(lane);
    }
  }

  /// As the rows lie in a state with time contiguous.
  static __device__ void arrangeAsRun(const Row (&rows)[kRows], Row (&run)[kRows]) {
#pragma unroll
    for (Row& part : run) part = {};
#pragma unroll
    for (int at = 0; at < kRows * kLanes; ++at) {
      run[at / kLanes].putCode(at % kLanes, rows[at % kRows].codeAt(at / kRows));
    }
  }

  /// Where the thread's part of the final state starts.
  __device__ typename Type::Code* slot() const {
    return convElements<Type>(args_.finalState) + sequence_.state + channelOffset_;
  }

 private:
  __device__ bool has(ConvStateAccess access) const {
    return kLanes > 1 && args_.stateAccess == access;
  }
  __device__ uint64_t offsetOf(unsigned row, int lane) const {
    return row * args_.stateTokenStride + lane * args_.stateChannelStride;
  }
  __device__ const typename Type::Code* history() const {
    return convElements<Type>(args_.initialState) + sequence_.history + channelOffset_;
  }

  const ConvArgs& args_;
  const Sequence sequence_;
  const uint64_t channelOffset_;
};

}  // namespace gb10
