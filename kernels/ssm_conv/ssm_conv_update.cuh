// The SSM conv's commonest call: one token for each sequence, whose state is in a slot. It is over
// in microseconds, so it does without the other indices. A thread takes a few channels of one
// sequence. The grid's x runs over a group of sequences, y over channels, and z over the groups.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"

namespace gb10 {

/// Stores the runs of a warp's first `threads`, which lie end to end. A thread that stored its own
/// run would fill only a part of a sector at a time, so the threads first swap their parts.
template <class Row, int kParts>
__device__ void storeRunsOfWarp(Row* ownRun, const Row (&run)[kParts], unsigned threads) {
  __shared__ Row runsOfBlock[kConvBlockThreads * kParts];
  const unsigned lane = threadIdx.x % 32;
  Row* const runs = runsOfBlock + (threadInBlock() - lane) * kParts;
#pragma unroll
  for (int part = 0; part < kParts; ++part) runs[lane * kParts + part] = run[part];
  __syncwarp(~0U >> (32 - threads));
  Row* const to = ownRun - lane * kParts;
#pragma unroll
  for (int part = 0; part < kParts; ++part) {
    storeWhole(to + part * threads + lane, runs[part * threads + lane]);
  }
}

/// It calls awaitEarlierWork() itself.
template <class Type, int kWidth, int kLanes, ConvStateAccess kAccess>
__device__ void convUpdate(ConvArgs args) {
  using Row = Pack<Type, kLanes>;
  // As a constant, it removes the other ways from the code.
  args.stateAccess = kAccess;
  const unsigned channel = (convBlockY(args) * blockDim.x + threadIdx.x) * kLanes;
  const unsigned index = (convBlockZ(args) * gridDim.x + blockIdx.x) * blockDim.y + threadIdx.y;
  if (channel >= args.channels || index >= args.seqs) return;

  // A load of the input this early would hold up the slot's, on which most of the bytes depend.
  const auto* input = convElements<Type>(args.input) + index * args.inputSeqStride + channel;
  prefetchToL2(input);
  awaitEarlierWork();
  const unsigned slot = args.slots ? args.slots[index] : index;
  if (slot >= args.slotCount) return;

  Sequence sequence = {};
  sequence.hasHistory = true;
  sequence.history = sequence.state = slot * args.stateSlotStride;
  const State<Type, kWidth - 1, kLanes> state(args, sequence, channel);
  Taps<Type, kWidth, kLanes> taps(args, channel);
  const Row newest = *reinterpret_cast<const Row*>(input);
  Row window[kWidth - 1];
  state.load(window);
  taps.widen();
  const Row outputs = taps.advance(window, newest);

  // The swap was measured to gain nothing with 16-bit types.
  if constexpr (kAccess == ConvStateAccess::kChannels && sizeof(typename Type::Code) == 4) {
    Row run[kWidth - 1];
    state.arrangeAsRun(window, run);
    const unsigned threads = min((args.channels - channel) / kLanes + threadIdx.x % 32, 32U);
    if (args.finalState) storeRunsOfWarp(reinterpret_cast<Row*>(state.slot()), run, threads);
  } else {
    state.store(window);
  }
  storeWhole(convElements<Type>(args.output) + index * args.outputSeqStride + channel, outputs);
}

}  // namespace gb10
