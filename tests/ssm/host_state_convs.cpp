// As host_convs.cpp, with the struct's signature: one right conv with a state, and one for each
// kind of mistake. It is written from the header alone, and shares no code with the reference.

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include <unistd.h>

#include "ssm/gb10cts_ssm.h"

namespace {

enum class Flaw {
  kNone,
  kZeroesPadding,
  kIgnoresState,
  kZeroesShortState,
  kSavesStaleRow,
  kIgnoresFlags,
  kIgnoresSlots,
  kPaddingIsSlotZero,
  kWritesPaddingOutput,
  kIgnoresAccepted,
  kForgetsAcceptedWithoutDrafts,
  kLeaksAcrossSequences,
  kClearsEmptySlots,
  kWritesInitialState,
  kRoundsWeights,
  kIgnoresInnerStride,
  kWrapsSlots,
  kReadsPastStarts,
};

float roundedToBf16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value)) return NAN;
  return std::bit_cast<float>((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000);
}

class Conv {
 public:
  Conv(const gb10cts_ssm_conv_args& given, Flaw flaw) : args_(given), flaw_(flaw) {}

  cudaError_t run() const {
    if (args_.type == GB10CTS_SSM_F16) return cudaErrorNotSupported;
    if (args_.d_inner == 0 || args_.n_tokens == 0) return cudaSuccess;
    for (uint64_t seq = 0; seq < args_.n_seqs; ++seq) {
      for (uint64_t channel = 0; channel < args_.d_inner; ++channel) runRow(seq, channel);
    }
    if (has(Flaw::kReadsPastStarts) && args_.seq_starts != nullptr) {
      const volatile int32_t* const end = args_.seq_starts + args_.n_seqs + 1;
      static_cast<void>(*end);
    }
    return cudaSuccess;
  }

 private:
  struct Row {
    uint64_t seq;
    uint64_t channel;
    int64_t start;
    int64_t tokens;
    int64_t slot;
  };

  bool has(Flaw flaw) const { return flaw_ == flaw; }
  bool isWide() const { return args_.type == GB10CTS_SSM_F32; }
  int64_t historyRows() const { return int64_t{args_.d_conv} - 1; }

  static float load(const void* tensor, uint64_t index, bool isF32) {
    if (isF32) return static_cast<const float*>(tensor)[index];
    return std::bit_cast<float>(uint32_t{static_cast<const uint16_t*>(tensor)[index]} << 16);
  }

  void store(const void* tensor, uint64_t index, float value) const {
    void* const writable = const_cast<void*>(tensor);
    if (isWide()) {
      static_cast<float*>(writable)[index] = value;
    } else {
      static_cast<uint16_t*>(writable)[index] = std::bit_cast<uint32_t>(roundedToBf16(value)) >> 16;
    }
  }

  float weight(const void* tensor, uint64_t index) const {
    const float value =
        load(tensor, index, isWide() || (args_.flags & GB10CTS_SSM_F32_WEIGHTS) != 0);
    return has(Flaw::kRoundsWeights) && !isWide() ? roundedToBf16(value) : value;
  }

  float input(const Row& row, int64_t token) const {
    const uint64_t inner = has(Flaw::kIgnoresInnerStride) ? 1 : args_.src_inner_stride;
    return load(args_.src,
                row.seq * args_.src_seq_stride + row.channel * inner +
                    (row.start + token) * args_.src_token_stride,
                isWide());
  }

  void output(const Row& row, int64_t token, float value) const {
    store(args_.dst,
          row.seq * args_.dst_seq_stride + row.channel * args_.dst_inner_stride +
              (row.start + token) * args_.dst_token_stride,
          value);
  }

  uint64_t stateIndex(const Row& row, int64_t stateRow) const {
    const uint64_t slot = row.slot * args_.state_slot_stride;
    return (has(Flaw::kWrapsSlots) ? static_cast<uint32_t>(slot) : slot) +
           stateRow * args_.state_token_stride + row.channel * args_.state_inner_stride;
  }

  float history(const Row& row, int64_t at) const {
    if (has(Flaw::kLeaksAcrossSequences) && row.start >= historyRows())
      return input(row, at - historyRows());
    const bool isNew = args_.has_initial_state != nullptr && args_.has_initial_state[row.seq] == 0;
    if (args_.initial_state == nullptr || has(Flaw::kIgnoresState) ||
        (isNew && !has(Flaw::kIgnoresFlags))) {
      return 0;
    }
    const bool skipsDrafts =
        args_.n_accepted != nullptr && !has(Flaw::kIgnoresAccepted) &&
        !(has(Flaw::kForgetsAcceptedWithoutDrafts) && args_.n_tokens <= args_.n_seqs);
    const int64_t first = skipsDrafts ? args_.n_accepted[row.seq] - 1 : 0;
    return load(args_.initial_state, stateIndex(row, first + at), isWide());
  }

  void runRow(uint64_t seq, uint64_t channel) const {
    Row row{seq, channel, 0, args_.n_tokens, static_cast<int64_t>(seq)};
    if (args_.seq_starts != nullptr) {
      row.start = args_.seq_starts[seq];
      row.tokens = args_.seq_starts[seq + 1] - row.start;
    }
    if (args_.slots != nullptr && !(has(Flaw::kIgnoresSlots) && args_.slots[seq] >= 0))
      row.slot = args_.slots[seq];
    if (row.slot >= 0 && (row.tokens > 0 || has(Flaw::kClearsEmptySlots))) {
      convolve(row);
    } else if (row.slot < 0 && has(Flaw::kPaddingIsSlotZero)) {
      store(args_.final_state, channel * args_.state_inner_stride, 7);
    } else if (has(Flaw::kZeroesPadding) || has(Flaw::kWritesPaddingOutput)) {
      for (int64_t token = 0; token < row.tokens; ++token)
        output(row, token, has(Flaw::kZeroesPadding) ? 0 : 1);
    }
  }

  void convolve(const Row& row) const {
    const int64_t fromState = (args_.flags & GB10CTS_SSM_TOKENS_ONLY) != 0 ? historyRows() : 0;
    std::vector<float> inputs(historyRows() + row.tokens);
    for (int64_t at = 0; at < historyRows() + row.tokens; ++at) {
      inputs[at] = at < fromState ? history(row, at) : input(row, at - fromState);
    }
    for (int64_t token = 0; token < row.tokens; ++token) {
      float sum = args_.bias != nullptr ? weight(args_.bias, row.channel) : 0;
      for (uint64_t tap = 0; tap < args_.d_conv; ++tap) {
        sum += inputs[token + tap] *
               weight(args_.weights, row.channel * args_.weights_inner_stride + tap);
      }
      output(row, token, args_.apply_silu != 0 ? sum / (1 + std::exp(-sum)) : sum);
    }
    if (args_.final_state != nullptr) save(row, inputs);
    if (has(Flaw::kWritesInitialState)) store(args_.initial_state, stateIndex(row, 0), 7);
  }

  void save(const Row& row, const std::vector<float>& inputs) const {
    const int64_t dropped = args_.n_accepted != nullptr ? 1 : row.tokens;
    for (int64_t at = dropped; at < historyRows() + row.tokens; ++at) {
      const bool isLost = at < historyRows() && (has(Flaw::kZeroesShortState) || row.tokens == 0);
      const bool isStale = has(Flaw::kSavesStaleRow) && row.tokens % 1024 == 1 && row.tokens > 1;
      store(args_.final_state, stateIndex(row, at - dropped),
            isLost ? 0 : inputs[at - (isStale ? 1 : 0)]);
    }
  }

  const gb10cts_ssm_conv_args& args_;
  const Flaw flaw_;
};

}  // namespace

#define EXPORT_CONV(name, flaw)                                                  \
  extern "C" cudaError_t name(const gb10cts_ssm_conv_args* args, cudaStream_t) { \
    return Conv(*args, Flaw::flaw).run();                                        \
  }

EXPORT_CONV(serves, kNone)
EXPORT_CONV(zeroes_padding, kZeroesPadding)
EXPORT_CONV(ignores_state, kIgnoresState)
EXPORT_CONV(zeroes_short_state, kZeroesShortState)
EXPORT_CONV(saves_stale_row, kSavesStaleRow)
EXPORT_CONV(ignores_flags, kIgnoresFlags)
EXPORT_CONV(ignores_slots, kIgnoresSlots)
EXPORT_CONV(padding_is_slot_zero, kPaddingIsSlotZero)
EXPORT_CONV(writes_padding_output, kWritesPaddingOutput)
EXPORT_CONV(ignores_accepted, kIgnoresAccepted)
EXPORT_CONV(forgets_accepted_without_drafts, kForgetsAcceptedWithoutDrafts)
EXPORT_CONV(leaks_across_sequences, kLeaksAcrossSequences)
EXPORT_CONV(clears_empty_slots, kClearsEmptySlots)
EXPORT_CONV(writes_initial_state, kWritesInitialState)
EXPORT_CONV(rounds_weights, kRoundsWeights)
EXPORT_CONV(ignores_inner_stride, kIgnoresInnerStride)
EXPORT_CONV(wraps_slots, kWrapsSlots)
EXPORT_CONV(reads_past_starts, kReadsPastStarts)

extern "C" cudaError_t hangs(const gb10cts_ssm_conv_args*, cudaStream_t) {
  sleep(60);
  return cudaSuccess;
}
