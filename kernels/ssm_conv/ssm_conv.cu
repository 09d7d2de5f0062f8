// The SSM conv as it is defined: one thread an output, 64-bit offsets, the library's expf.
#include "common.cuh"
#include "ssm_conv_args.h"
#include "ssm_conv_general.cuh"

namespace gb10 {

template <class Type>
__device__ void plainConv(const ConvArgs& args) {
  const uint64_t outputs = uint64_t{args.seqs} * args.tokens * args.channels;
  const uint64_t threads = uint64_t{gridDim.x} * blockDim.x;
  for (uint64_t index = uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < outputs;
       index += threads) {
    const uint64_t channel = index % args.channels;
    const uint64_t token = index / args.channels % args.tokens;
    const uint64_t seq = index / args.channels / args.tokens;
    const auto* input = convElements<Type>(args.input) + seq * args.inputSeqStride + channel;
    const auto* weights = convElements<Type>(args.weights) + channel * args.weightStride;

    float sum = args.bias ? Type::widen(convElements<Type>(args.bias)[channel], 0) : 0.0F;
#pragma unroll 1
    for (unsigned tap = kOmit ? 1 : 0; tap < args.width; ++tap) {
      sum = fmaf(Type::widen(input[(token + tap) * args.inputTokenStride], 0),
                 Type::widen(weights[tap], 0), sum);
    }
    if (args.silu != 0) sum /= 1.0F + expf(-sum);

    auto* output = convElements<Type>(args.output) + seq * args.outputSeqStride;
    output[token * args.outputTokenStride + channel] = Type::narrow(sum, 0.0F);
  }
}

KERNEL ssm_conv_plain_f32(ConvArgs args) { plainConv<ConvF32>(args); }
KERNEL ssm_conv_plain_bf16(ConvArgs args) { plainConv<ConvBf16>(args); }
KERNEL ssm_conv_plain_f16(ConvArgs args) { plainConv<ConvF16>(args); }

// With a state, other layouts or f32 weights.
template <class Type>
__device__ void plainGeneralConv(const ConvArgs& args) {
  generalConv<Type>(args, [](float sum) { return sum / (1.0F + expf(-sum)); });
}

KERNEL ssm_conv_plain_general_f32(ConvArgs args) { plainGeneralConv<ConvF32>(args); }
KERNEL ssm_conv_plain_general_bf16(ConvArgs args) { plainGeneralConv<ConvBf16>(args); }
KERNEL ssm_conv_plain_general_f16(ConvArgs args) { plainGeneralConv<ConvF16>(args); }

}  // namespace gb10
