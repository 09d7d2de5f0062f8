#include "ssm/arguments.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace gb10 {
namespace {

gb10cts_ssm_conv_args completed(const gb10cts_ssm_conv_args& given) {
  const bool isFirst = given.struct_size == kFirstConvArgsSize;
  gb10cts_ssm_conv_args whole{};
  std::memcpy(&whole, &given, isFirst ? offsetof(gb10cts_ssm_conv_args, flags) : sizeof whole);
  return whole;
}

}  // namespace

const char* whyUnreadable(const gb10cts_ssm_conv_args* given) {
  if (given == nullptr) return "args is null";
  if (given->struct_size != sizeof *given && given->struct_size != kFirstConvArgsSize) {
    return "struct_size is not this version's";
  }
  if (given->type >= std::size(kConvTypeNames)) return "type is unknown";
  constexpr uint32_t kKnownFlags = GB10CTS_SSM_F32_WEIGHTS | GB10CTS_SSM_TOKENS_ONLY;
  return (completed(*given).flags & ~kKnownFlags) != 0 ? "flags has an unknown bit" : nullptr;
}

ConvArgs fromPublicArgs(const gb10cts_ssm_conv_args& given) {
  const gb10cts_ssm_conv_args all = completed(given);
  const bool isPacked = all.seq_starts != nullptr;
  return {.input = all.src,
          .weights = all.weights,
          .bias = all.bias,
          .output = all.dst,
          .inputTokenStride = all.src_token_stride,
          .inputSeqStride = isPacked ? 0 : all.src_seq_stride,
          .weightStride = all.weights_inner_stride,
          .outputTokenStride = all.dst_token_stride,
          .outputSeqStride = isPacked ? 0 : all.dst_seq_stride,
          .width = all.d_conv,
          .channels = all.d_inner,
          .tokens = all.n_tokens,
          .seqs = all.n_seqs,
          .silu = all.apply_silu,
          .f32Weights = (all.flags & GB10CTS_SSM_F32_WEIGHTS) != 0 && all.type != GB10CTS_SSM_F32,
          .historyInState = (all.flags & GB10CTS_SSM_TOKENS_ONLY) != 0,
          .inputChannelStride = std::max<uint64_t>(all.src_inner_stride, 1),
          .initialState = all.initial_state,
          .finalState = all.final_state,
          .stateSlotStride = all.state_slot_stride,
          .stateTokenStride = all.state_token_stride,
          .stateChannelStride = std::max<uint64_t>(all.state_inner_stride, 1),
          .seqStarts = all.seq_starts,
          .slots = all.slots,
          .slotCount = all.slots != nullptr ? all.n_slots : all.n_seqs,
          .outputChannelStride = std::max<uint64_t>(all.dst_inner_stride, 1),
          .hasInitialState = all.has_initial_state,
          .accepted = all.n_accepted,
          .stateRows = all.state_len != 0 ? all.state_len : all.d_conv - 1};
}

gb10cts_ssm_conv_args toPublicArgs(const ConvArgs& args, std::string_view type) {
  const auto typeNumber = std::ranges::find(kConvTypeNames, type) - std::begin(kConvTypeNames);
  const int flags = (args.f32Weights ? GB10CTS_SSM_F32_WEIGHTS : 0) |
                    (args.historyInState ? GB10CTS_SSM_TOKENS_ONLY : 0);
  return {.struct_size = sizeof(gb10cts_ssm_conv_args),
          .type = static_cast<uint32_t>(typeNumber),
          .src = args.input,
          .weights = args.weights,
          .bias = args.bias,
          .dst = args.output,
          .d_conv = args.width,
          .d_inner = args.channels,
          .n_tokens = args.tokens,
          .n_seqs = args.seqs,
          .src_token_stride = args.inputTokenStride,
          .src_seq_stride = args.inputSeqStride,
          .weights_inner_stride = args.weightStride,
          .dst_token_stride = args.outputTokenStride,
          .dst_seq_stride = args.outputSeqStride,
          .apply_silu = args.silu,
          .flags = static_cast<uint32_t>(flags),
          .src_inner_stride = args.inputChannelStride,
          .dst_inner_stride = args.outputChannelStride,
          .initial_state = args.initialState,
          .final_state = args.finalState,
          .state_slot_stride = args.stateSlotStride,
          .state_token_stride = args.stateTokenStride,
          .state_inner_stride = args.stateChannelStride,
          .state_len = args.stateRows,
          .n_slots = args.slotCount,
          .slots = args.slots,
          .has_initial_state = args.hasInitialState,
          .seq_starts = args.seqStarts,
          .n_accepted = args.accepted};
}

}  // namespace gb10
