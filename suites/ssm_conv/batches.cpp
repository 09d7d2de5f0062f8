#include "suites/ssm_conv/batches.h"

#include <algorithm>
#include <climits>
#include <numeric>

#include "support/random.h"

namespace gb10 {
namespace {

struct NamedCall {
  std::string_view name;
  ConvBatch batch;
};

const NamedCall kCalls[] = {
    {"no state", {.state = ConvStateUse::kNone}},
    {"initial", {.state = ConvStateUse::kInitial}},
    {"final", {.state = ConvStateUse::kFinal}},
    {"apart", {.state = ConvStateUse::kApart}},
    {"in place", {}},
    {"slots", {.hasSlots = true}},
    {"flags", {.hasSlots = true, .hasInitialFlags = true}},
    {"overwrite", {.hasSlots = true, .overwritesInput = true}},
    {"drafts", {.hasSlots = true, .speculates = true}},
    {"packed no state", {.state = ConvStateUse::kNone, .isPacked = true}},
    {"packed apart", {.state = ConvStateUse::kApart, .isPacked = true}},
    {"packed", {.isPacked = true, .hasSlots = true, .hasInitialFlags = true}},
    {"packed drafts", {.isPacked = true, .hasSlots = true, .speculates = true}},
    {"packed overwrite",
     {.isPacked = true, .hasSlots = true, .speculates = true, .overwritesInput = true}},
    {"bad slots", {.hasSlots = true}},
    {"packed bad slots", {.isPacked = true, .hasSlots = true}},
    {"packed bad drafts", {.isPacked = true, .hasSlots = true, .speculates = true}},
};

/// The ends are the longest. Between them are empty ones, and those on both sides of the width.
unsigned packedLength(const ConvShape& shape, unsigned index, Random& random) {
  if (index == 0 || index + 1 == shape.seqs) return shape.tokens;
  const auto any = static_cast<unsigned>(random.integer(1, shape.tokens));
  const unsigned lengths[] = {any, 0, 1, any, shape.width - 1, 2, 0, 0, any, shape.width, any};
  return std::min(lengths[index % std::size(lengths)], shape.tokens);
}

/// In no order, with some left over. The first sequence has the last slot.
std::vector<int32_t> shuffledSlots(unsigned count, Random& random) {
  std::vector<int32_t> slots(count);
  std::iota(slots.rbegin(), slots.rend(), 0);
  for (unsigned index = 1; index < count; ++index) {
    std::swap(slots[index], slots[random.integer(index, count - 1)]);
  }
  return slots;
}

void spoilIndices(ConvBatch& batch, unsigned mostTokens) {
  std::vector<ConvSequence>& sequences = batch.sequences;
  if (batch.speculates) {
    sequences.at(2).accepted = 0;
    sequences.at(4).accepted = static_cast<int32_t>(mostTokens) + 1;
    sequences.at(5).accepted = INT_MIN;
    sequences.at(9).tokens = mostTokens + 1;
  } else {
    sequences.at(2).slot = static_cast<int32_t>(batch.slotCount);
    sequences.at(4).slot = INT_MAX;
    sequences.at(10).slot = INT_MIN;
  }
}

}  // namespace

void addBatch(ConvOperation& operation, std::string_view call) {
  if (call == "in src") return;
  ConvShape& shape = operation.shape;
  ConvBatch& batch =
      operation.batch.emplace(std::ranges::find(kCalls, call, &NamedCall::name)->batch);
  batch.slotCount = shape.seqs + (batch.hasSlots ? 2 : 0);
  batch.stateRows = batch.speculates ? shape.width - 2 + shape.tokens : shape.width - 1;

  // The id says what a case does, so the run's seed changes only its values.
  Random random(shape.tokens + shape.seqs);
  const std::vector<int32_t> slots = shuffledSlots(batch.slotCount, random);
  for (unsigned index = 0; index < shape.seqs; ++index) {
    const bool isPadding = index % 5 == 3 && index + 1 < shape.seqs;
    const int32_t slot = isPadding ? -1 : slots[index];
    batch.sequences.push_back(
        {.tokens = batch.isPacked ? packedLength(shape, index, random) : shape.tokens,
         .slot = batch.hasSlots ? slot : static_cast<int32_t>(index),
         .hasInitialState = !batch.hasInitialFlags || index % 3 != 2,
         .accepted =
             static_cast<int32_t>(batch.speculates ? shape.tokens - index % shape.tokens : 1)});
  }
  if (call.find("bad") != std::string_view::npos) spoilIndices(batch, shape.tokens);
  if (!batch.isPacked) return;

  // A server that replays graphs rounds its rows up, so some belong to no sequence.
  shape.tokens = batch.hasSlots ? 2 : 0;
  for (const ConvSequence& sequence : batch.sequences) shape.tokens += sequence.tokens;
}

}  // namespace gb10
