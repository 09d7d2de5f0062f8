#include "tools/bench/conv_workload.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/error.h"
#include "support/random.h"

namespace gb10 {
namespace {

// Each costs the host an entry and a check of its own.
constexpr unsigned kMostSequences = 1 << 20;

std::string usualState(const std::string& kind, const std::string& layout) {
  if (kind != "prefill") return "channels";
  return layout == "time" ? "none" : "src";
}

ConvBatch batchOf(const ConvWorkload& workload) {
  const ConvShape& shape = workload.operation.shape;
  const bool hasState = workload.state != "none";
  ConvBatch batch{.state = hasState ? ConvStateUse::kInPlace : ConvStateUse::kNone,
                  .slotCount = shape.seqs,
                  .stateRows = shape.width - 1,
                  .isPacked = workload.kind == "packed",
                  .hasSlots = hasState && workload.kind != "prefill"};
  // Packed lengths grow evenly from nearly nothing to twice the average.
  const auto startOf = [&](double seq) {
    return static_cast<unsigned>(seq * seq / shape.seqs / shape.seqs * shape.tokens);
  };
  Random random(1);
  for (unsigned seq = 0; seq < shape.seqs; ++seq) {
    batch.sequences.push_back({batch.isPacked ? startOf(seq + 1) - startOf(seq) : shape.tokens,
                               static_cast<int32_t>(seq)});
    if (batch.hasSlots) {
      std::swap(batch.sequences[seq].slot, batch.sequences[random.integer(0, seq)].slot);
    }
  }
  return batch;
}

}  // namespace

ConvWorkload ConvWorkload::make(const std::string& kind, const std::string& layout,
                                std::string state, const ConvOperation& operation) {
  if (kind != "prefill" && kind != "packed" && kind != "update") {
    throw InputError(fmt::format("--operation: '{}' is not prefill, packed or update", kind));
  }
  convOrder(layout);
  if (state.empty()) state = usualState(kind, layout);
  if (state != "src" && state != "none" && state != "channels" && state != "time") {
    throw InputError(fmt::format("--state: '{}' is not src, none, channels or time", state));
  }
  if ((state == "src" && kind != "prefill") || (state == "none" && kind == "update")) {
    throw InputError(fmt::format("--state {} does not go with --operation {}", state, kind));
  }
  ConvWorkload workload{kind, layout, state, operation};
  workload.operation.silu = true;
  if (state == "src") return workload;
  if (operation.shape.seqs > kMostSequences || operation.shape.tokens > INT32_MAX) {
    throw InputError(
        "--shape: without --state src, the most is 2^20 sequences and 2^31 - 1 tokens");
  }
  workload.operation.batch = batchOf(workload);
  return workload;
}

ConvLayout ConvWorkload::tensors() const {
  ConvOrder order = convOrder(layout);
  order.state = state == "time";
  return ConvLayout(operation, order);
}

uint64_t ConvWorkload::movedBytes() const {
  uint64_t elements = operation.inputs() + operation.outputs();
  if (operation.batch && operation.batch->savesState()) {
    const auto& sequences = operation.batch->sequences;
    const uint64_t used =
        sequences.size() - std::ranges::count(sequences, 0U, &ConvSequence::tokens);
    elements += 2 * used * operation.batch->stateRows * operation.shape.channels;
  }
  return elements * operation.elementBytes();
}

bool ConvWorkload::isBasic() const {
  return state == "src" && layout == "channels" && operation.weightFormat() == operation.format;
}

std::string ConvWorkload::describe() const {
  return fmt::format("{}; layout {}; state {}{}", kind, layout, state,
                     operation.f32Weights ? "; f32 weights" : "");
}

}  // namespace gb10
