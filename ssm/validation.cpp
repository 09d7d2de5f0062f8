#include "ssm/validation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "ssm/grid.h"

namespace gb10 {
namespace {

__extension__ using Wide = unsigned __int128;

struct Axis {
  uint64_t count = 1;
  uint64_t stride = 0;

  Wide reach() const { return Wide{count - 1} * stride; }
  bool moves() const { return count > 1 && stride > 0; }
};

/// Rows of `length` elements along two axes, of which `outer` has the longer stride.
struct Tensor {
  Tensor(const void* start, unsigned bytes, uint64_t rowLength, Axis first = {}, Axis second = {})
      : address(reinterpret_cast<uintptr_t>(start)),
        elementBytes(bytes),
        length(rowLength),
        inner(first),
        outer(second) {
    if (inner.stride > outer.stride) std::swap(inner, outer);
  }

  bool isAligned() const { return address % elementBytes == 0; }

  bool fitsAddressSpace() const {
    return address + (inner.reach() + outer.reach() + length) * elementBytes <= UINTPTR_MAX;
  }

  /// May miss an element of a tensor whose axes interleave, but never reports a false one.
  bool holds(uint64_t other) const {
    if (other < address) return false;
    uint64_t offset = (other - address) / elementBytes;
    for (const Axis& axis : {outer, inner}) {
      if (axis.moves()) offset -= std::min(offset / axis.stride, axis.count - 1) * axis.stride;
    }
    return offset < length;
  }

  bool meets(const Tensor& other) const { return holds(other.address) || other.holds(address); }

  bool rowsOverlap() const {
    if (inner.count > 1 && inner.stride < length) return true;
    // Only where the axes interleave does this loop run more than once.
    for (uint64_t step = 1; step < outer.count; ++step) {
      const uint64_t start = step * outer.stride;
      if (start >= inner.reach() + length) break;
      if (start >= inner.reach()) return true;
      const uint64_t past = start % inner.stride;
      if (past < length || inner.stride - past < length) return true;
    }
    return false;
  }

  uint64_t address;
  unsigned elementBytes;
  uint64_t length;
  Axis inner;
  Axis outer;
};

/// Of tokens or of a state. A stride along an axis of one element is never used.
std::optional<Tensor> tensorOf(const void* start, unsigned bytes, Axis channels, Axis tokens,
                               Axis seqs) {
  if (start == nullptr) return Tensor(nullptr, bytes, 0);
  if (channels.stride == 1) return Tensor(start, bytes, channels.count, tokens, seqs);
  if (tokens.stride == 1 || tokens.count == 1)
    return Tensor(start, bytes, tokens.count, channels, seqs);
  if (channels.count == 1) return Tensor(start, bytes, 1, tokens, seqs);
  return std::nullopt;
}

const char* whyStateIsInvalid(const ConvArgs& args) {
  if (!args.historyInState) {
    const bool usesState = args.initialState != nullptr || args.finalState != nullptr ||
                           args.slots != nullptr || args.hasInitialState != nullptr ||
                           args.seqStarts != nullptr || args.accepted != nullptr;
    return usesState ? "a state or an array of indices needs GB10CTS_SSM_TOKENS_ONLY" : nullptr;
  }
  if (args.tokens > INT32_MAX) return "n_tokens is 2^31 or more";
  if (args.seqs > INT32_MAX) return "n_seqs is 2^31 or more";
  if (args.slotCount == 0) return "slots is given, and n_slots is 0";
  if (args.slotCount > INT32_MAX) return "n_slots is 2^31 or more";
  if (args.stateRows < args.width - 1) return "state_len is less than d_conv - 1";
  if (args.stateRows > INT32_MAX) return "state_len is 2^31 or more";
  if (!isAligned(args.slots, 4)) return "slots is not aligned to its type";
  if (!isAligned(args.seqStarts, 4)) return "seq_starts is not aligned to its type";
  if (!isAligned(args.accepted, 4)) return "n_accepted is not aligned to its type";
  if (args.accepted == nullptr) return nullptr;
  if (args.width == 1) return "n_accepted needs a d_conv of 2 or more";
  if (args.initialState == nullptr || args.finalState == nullptr) {
    return "n_accepted needs initial_state and final_state";
  }
  const bool fits = args.seqStarts != nullptr || args.tokens <= args.stateRows + 2 - args.width;
  return fits ? nullptr : "state_len is less than d_conv - 2 + n_tokens, which n_accepted needs";
}

bool isInPlace(const ConvArgs& args) {
  return args.historyInState && args.output == args.input &&
         args.outputTokenStride == args.inputTokenStride &&
         args.outputSeqStride == args.inputSeqStride &&
         args.outputChannelStride == args.inputChannelStride;
}

struct Tensors {
  Tensor input;
  Tensor weights;
  Tensor bias;
  Tensor output;
  Tensor initialState;
  Tensor finalState;
};

const char* whyMisplaced(const Tensors& all) {
  if (!all.input.isAligned()) return "src is not aligned to its type";
  if (!all.weights.isAligned()) return "weights is not aligned to its type";
  if (!all.bias.isAligned()) return "bias is not aligned to its type";
  if (!all.output.isAligned()) return "dst is not aligned to its type";
  if (!all.initialState.isAligned()) return "initial_state is not aligned to its type";
  if (!all.finalState.isAligned()) return "final_state is not aligned to its type";
  if (!all.input.fitsAddressSpace()) return "the strides of src leave the address space";
  if (!all.weights.fitsAddressSpace()) return "the weights' stride leaves the address space";
  if (!all.output.fitsAddressSpace()) return "the strides of dst leave the address space";
  if (!all.initialState.fitsAddressSpace() || !all.finalState.fitsAddressSpace()) {
    return "the strides of the state leave the address space";
  }
  if (all.output.rowsOverlap()) return "the strides of dst make its rows overlap";
  if (all.finalState.rowsOverlap()) return "the strides of the state make its rows overlap";
  return nullptr;
}

const char* whyOverlapping(const ConvArgs& args, const Tensors& all) {
  if (isInPlace(args)) {
    if (args.width < 2 || args.width > 4) return "dst is src, which needs a d_conv of 2, 3 or 4";
  } else if (all.output.meets(all.input)) {
    return "dst overlaps src";
  }
  if (all.output.meets(all.weights)) return "dst overlaps weights";
  if (all.output.meets(all.bias)) return "dst overlaps bias";
  if (all.output.meets(all.initialState)) return "dst overlaps initial_state";
  if (all.finalState.meets(all.output)) return "final_state overlaps dst";
  if (all.finalState.meets(all.input)) return "final_state overlaps src";
  if (all.finalState.meets(all.weights)) return "final_state overlaps weights";
  if (all.finalState.meets(all.bias)) return "final_state overlaps bias";
  if (args.finalState != args.initialState && all.finalState.meets(all.initialState)) {
    return "final_state overlaps initial_state, but is not the same";
  }
  return nullptr;
}

}  // namespace

const char* whyInvalid(const ConvArgs& args, unsigned elementBytes) {
  if (args.width == 0) return "d_conv is 0";
  if (args.input == nullptr) return "src is null";
  if (args.weights == nullptr) return "weights is null";
  if (args.output == nullptr) return "dst is null";
  if (const char* cause = whyStateIsInvalid(args)) return cause;

  const uint64_t rows = uint64_t{args.tokens} + (args.historyInState ? 0 : args.width - 1);
  const uint64_t seqs = args.seqStarts != nullptr ? 1 : args.seqs;
  const auto input = tensorOf(args.input, elementBytes, {args.channels, args.inputChannelStride},
                              {rows, args.inputTokenStride}, {seqs, args.inputSeqStride});
  const auto output = tensorOf(args.output, elementBytes, {args.channels, args.outputChannelStride},
                               {args.tokens, args.outputTokenStride}, {seqs, args.outputSeqStride});
  const auto stateAt = [&](const void* start) {
    return tensorOf(args.stateRows > 0 ? start : nullptr, elementBytes,
                    {args.channels, args.stateChannelStride},
                    {args.stateRows, args.stateTokenStride},
                    {args.slotCount, args.stateSlotStride});
  };
  const auto initialState = stateAt(args.initialState);
  const auto finalState = stateAt(args.finalState);
  if (!input) return "neither the channels nor the tokens of src are contiguous";
  if (!output) return "neither the channels nor the tokens of dst are contiguous";
  if (!initialState || !finalState) {
    return "neither the channels nor the rows of the state are contiguous";
  }

  const unsigned weightBytes = args.f32Weights ? 4 : elementBytes;
  const Tensors all{
      *input,
      Tensor(args.weights, weightBytes, args.width, {args.channels, args.weightStride}),
      Tensor(args.bias, weightBytes, args.bias != nullptr ? args.channels : 0),
      *output,
      *initialState,
      *finalState};
  const char* const cause = whyMisplaced(all);
  return cause != nullptr ? cause : whyOverlapping(args, all);
}

}  // namespace gb10
