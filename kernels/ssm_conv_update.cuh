// The SSM conv's commonest call: one token for each sequence, whose state is in a slot. It is over
// in microseconds, so it does without the other indices. A thread takes a few channels of a few
// sequences, which share the weights. The grid's x runs over channels, and y over sequences.
#pragma once

#include "ssm_conv_sequence.cuh"
#include "ssm_conv_taps.cuh"

namespace gb10 {

template <class Type, int kWidth, int kLanes, int kSeqs, ConvStateAccess kAccess>
__device__ void convUpdate(ConvArgs args) {
  using Row = Pack<Type, kLanes>;
  using History = State<Type, kWidth - 1, kLanes>;
  // As a constant, it removes the other ways from the code.
  args.stateAccess = kAccess;
  const unsigned channel = (blockIdx.x * blockDim.x + threadIdx.x) * kLanes;
  const unsigned first = (convBlockY(args) * blockDim.y + threadIdx.y) * kSeqs;
  if (channel >= args.channels || first >= args.seqs) return;

  unsigned slots[kSeqs];
  Row newest[kSeqs];
#pragma unroll
  for (int seq = 0; seq < kSeqs; ++seq) {
    const unsigned index = seq == 0 ? first : min(first + seq, args.seqs - 1);
    slots[seq] = args.slots ? args.slots[index] : index;
    newest[seq] = *reinterpret_cast<const Row*>(convElements<Type>(args.input) +
                                                index * args.inputSeqStride + channel);
  }
  Taps<Type, kWidth, kLanes> taps(args, channel);
  // Keeps these loads from being moved behind the wait for the slot.
  asm volatile("" ::: "memory");

  Sequence sequences[kSeqs] = {};
  Row windows[kSeqs][kWidth - 1];
#pragma unroll
  for (int seq = 0; seq < kSeqs; ++seq) {
    Sequence& sequence = sequences[seq];
    sequence.isLive = sequence.hasHistory = slots[seq] < args.slotCount && first + seq < args.seqs;
    sequence.history = sequence.state = slots[seq] * args.stateSlotStride;
    History(args, sequence, channel).load(windows[seq]);
  }
  taps.widen();
#pragma unroll
  for (int seq = 0; seq < kSeqs; ++seq) {
    if (!sequences[seq].isLive) continue;
    const Row outputs = taps.advance(windows[seq], newest[seq]);
    History(args, sequences[seq], channel).store(windows[seq]);
    storeWhole(convElements<Type>(args.output) + (first + seq) * args.outputSeqStride + channel,
               outputs);
  }
}

}  // namespace gb10
