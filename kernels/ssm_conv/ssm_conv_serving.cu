// The entry points of the tuned SSM conv with a state, contiguous time or f32 weights.
// ssm/serving_launches.cpp picks the kernel and its grid. All add the taps in one order.
#include "ssm_conv_general.cuh"
#include "ssm_conv_packed.cuh"
#include "ssm_conv_step.cuh"
#include "ssm_conv_time_even.cuh"
#include "ssm_conv_time_ragged.cuh"
#include "ssm_conv_transpose.cuh"
#include "ssm_conv_update.cuh"

namespace gb10 {

// `resident` is the threads that an SM should hold. ptxas uses the registers that this leaves.
#define GB10_SERVING_ENTRY(name, threads, resident) \
  KERNEL __launch_bounds__(threads, (resident) / (threads)) ssm_conv_##name(ConvArgs args)

#define GB10_SERVING_KERNEL(name, Type, threads, resident, ...)                   \
  GB10_SERVING_ENTRY(name, threads, resident) {                                   \
    [[maybe_unused]] constexpr ConvTiles kTiles = kConvTiles<sizeof(Type::Code)>; \
    awaitEarlierWork();                                                           \
    __VA_ARGS__(args);                                                            \
  }

#define GB10_SERVING_UPDATE(name, Type, width, access, resident)                      \
  GB10_SERVING_ENTRY(update_##name, kConvBlockThreads, resident) {                    \
    constexpr bool kIsScalar = ConvStateAccess::access == ConvStateAccess::kElements; \
    constexpr int kLanes = kIsScalar ? 1 : kConvTiles<sizeof(Type::Code)>.stepLanes;  \
    convUpdate<Type, width, kLanes, ConvStateAccess::access>(args);                   \
  }

#define GB10_SERVING_TRANSPOSE(block, name, Type, width)                              \
  GB10_SERVING_KERNEL(                                                                \
      transpose_##block##_##name, Type, kConvTiles<sizeof(Type::Code)>.block.threads, \
      kConvTiles<sizeof(Type::Code)>.block.resident,                                  \
      convTransposing<Type, width, kTiles.block.run, kTiles.block.columns, kTiles.block.threads>)

#define GB10_SERVING_WIDTH(name, Type, width)                                           \
  GB10_SERVING_UPDATE(rows_##name, Type, width, kRows, 1024)                            \
  GB10_SERVING_UPDATE(scalar_##name, Type, width, kElements, 1536)                      \
  GB10_SERVING_KERNEL(steps_vector_##name, Type, kConvBlockThreads, 768,                \
                      convStep<Type, width, kTiles.stepLanes>)                          \
  GB10_SERVING_KERNEL(steps_scalar_##name, Type, kConvBlockThreads, 1024,               \
                      convStep<Type, width, 1>)                                         \
  GB10_SERVING_KERNEL(packed_##name, Type, kConvBlockThreads, 1024,                     \
                      convPacked<Type, width, kTiles.packedLanes, kTiles.packedTokens>) \
  GB10_SERVING_KERNEL(time_even_##name, Type, kConvBlockThreads, 1536,                  \
                      convAlongEvenTime<Type, width, kConvEvenSpans>)                   \
  GB10_SERVING_KERNEL(time_ragged_##name, Type, kConvBlockThreads, 1024,                \
                      convAlongRaggedTime<Type, width, kConvRaggedSpans>)               \
  GB10_SERVING_TRANSPOSE(wide, name, Type, width)                                       \
  GB10_SERVING_TRANSPOSE(narrow, name, Type, width)

// A state of one row is the same either way round, so a width of 2 does without this kernel.
#define GB10_SERVING_WIDER(name, Type, width) \
  GB10_SERVING_WIDTH(name, Type, width)       \
  GB10_SERVING_UPDATE(channels_##name, Type, width, kChannels, 1024)

template <class Type>
__device__ void convGeneral(const ConvArgs& args) {
  generalConv<Type>(args, [](float sum) { return fastSilu(sum); });
}

#define GB10_SERVING_SAMPLE(type, Type)                                                 \
  GB10_SERVING_KERNEL(general_##type, Type, kConvBlockThreads, 1024, convGeneral<Type>) \
  GB10_SERVING_WIDER(width4_##type, Type, 4)

#define GB10_SERVING_TYPE(type, Type)        \
  GB10_SERVING_SAMPLE(type, Type)            \
  GB10_SERVING_WIDTH(width2_##type, Type, 2) \
  GB10_SERVING_WIDER(width3_##type, Type, 3)

// The suite compiles only a sample at run time, and finds the rest in the library.
#if defined(SAMPLE_F32)
GB10_SERVING_SAMPLE(f32, ConvF32)
#elif defined(SAMPLE_BF16)
GB10_SERVING_SAMPLE(bf16, ConvBf16)
#else
GB10_SERVING_TYPE(f32, ConvF32)
GB10_SERVING_TYPE(bf16, ConvBf16)
GB10_SERVING_TYPE(f16, ConvF16)
#endif

}  // namespace gb10
