// The conv over its sizes and values, on tensors without padding.

#include "fixtures/probe/probe.h"
#include "suites/ssm_conv/conv_probe.h"

namespace gb10 {
namespace {

Matrix widths(const RunSettings& settings) {
  const Matrix all = roundedAndExact(settings, kernelsOnce(settings));
  return sized(all, range(1, 16), {128, 131}, {33}, {2}) + sized(all, {17, 64}, {128}, {33}, {2}) +
         sized(all, {9}, {128}, {1, 32}, {1});
}

Matrix channelCounts(const RunSettings& settings) {
  return sized(roundedAndExact(settings, kernelsOnce(settings, {"f32", "bf16"})), {4},
               {1, 2, 3, 4, 12, 33, 127, 129, 130, 132, 516, 4128}, {1, 37}, {3});
}

Matrix lengths(const RunSettings& settings) {
  const Matrix kernels = withModelEpilogue(settings, kernelsOnce(settings, {"f32", "bf16"}));
  const Matrix f32 = withModelEpilogue(settings, kernelsOnce(settings, {"f32"}));
  return sized(kernels, {4}, {64}, range(1, 17), {2}) +
         sized(kernels, {4}, {64}, {24, 25, 31, 32, 33, 47, 48, 49}, {2}) +
         sized(kernels, {4}, {64}, range(1021, 1027), {2}) +
         // More than the 65535 blocks that a grid has along y and z.
         sized(f32, {4}, {4}, {1}, {65537}) + sized(f32, {4}, {2}, {65535 * 48 + 9}, {1});
}

/// The channels are computed from the models' published sizes. The width is 4, but 3 for LFM2.
///
///   Mamba 130M to 2.8B            1536, 2048, 3072, 4096, 5120
///   Mamba-2 130M to 2.7B          1792, 2304, 3328, 4352, 5376
///   Nemotron-H, Nano v2 and 3     6144, 9216, 10240, 12288, 18432, 20480
///   Jamba, Qwen3-Next, Qwen3.5    6144, 8192, 10240, 12288
///   Granite 4.0-H                 1792, 3328, 8448
///   Falcon-H1                     896, 1792, 2048, 3584, 4608, 5120
///   LFM2                          1024, 1536, 2048
Matrix modelShapes(const Matrix& kernels, const std::vector<Value>& tokens,
                   const std::vector<Value>& seqs) {
  return sized(kernels, {3}, {1024, 1536, 2048}, tokens, seqs) +
         sized(kernels, {4}, {896,  1536, 1792, 2048, 2304, 3072, 3328,  3584,  4096,  4352, 4608,
                              5120, 5376, 6144, 8192, 8448, 9216, 10240, 12288, 18432, 20480},
               tokens, seqs);
}

Matrix models(const RunSettings& settings) {
  const Matrix all = withModelEpilogue(settings, kernelsOnce(settings, {"f32", "bf16"}));
  // One case for each type of the tuned kernel, since the CPU pays for every output.
  const Matrix fast = all.where([](const Params& params) {
    return !params.is("kernel", "plain") &&
           (!params.is("kernel", "tuned") || params.is("type", "bf16"));
  });
  return modelShapes(all, {1}, {1}) + modelShapes(fast, {1}, {8, 64}) +
         sized(all, {4}, {5376, 8192}, range(2, 8), {1}) + modelShapes(fast, {512}, {1}) +
         sized(all, {4}, {1536}, {512, 2048}, {1}) + sized(fast, {4}, {8192}, {2048}, {1}) +
         sized(fast, {4}, {1536}, {8192}, {1});
}

Matrix epilogues(const RunSettings& settings) {
  // These sizes reach every kernel of the tuned conv.
  const Matrix paths =
      sized(withModelEpilogue(settings, convKernels(settings)).axis("values", {"random"}),
            {2, 3, 4, 7}, {131, 132}, {3, 19}, {2});
  return paths + sized(withEpilogues(settings, convKernels(settings)).axis("values", {"random"}),
                       {2, 3, 4, 7}, {132}, {19}, {2});
}

Matrix specialValues(const RunSettings& settings) {
  const Matrix all = withEpilogues(settings, kernelsOnce(settings));
  const Matrix silu =
      all.where([](const Params& params) { return params.flag("silu") && !params.flag("bias"); });
  return sized(all.axis("values", {"non-finite"}), {4, 9}, {256, 257}, {40}, {1}) +
         sized(silu.axis("values", {"silu sweep"}), {1, 4}, {256}, {512}, {1});
}

Matrix emptySizes(const RunSettings& settings) {
  return sized(withModelEpilogue(settings, kernelsOnce(settings, {"f32"})), {4}, {0, 128}, {0, 2},
               {0, 2})
      .where([](const Params& params) { return convOperation(params).shape.outputs() == 0; });
}

/// Each step sees only its window of the input: the state that a decoder carries, and one token.
void checkStepwise(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  const ConvLayout layout(operation);
  const Random seed = test.random();
  ConvCase prefill(test, operation, layout);
  const Bytes atOnce = prefill.runAndCheck().output;

  test.random() = seed;
  ConvCase decode(test, operation, layout);
  const size_t rowBytes = size_t{operation.shape.channels} * operation.elementBytes();
  ConvArgs step = decode.args();
  step.tokens = 1;
  for (unsigned token = 0; token < operation.shape.tokens; ++token) {
    decode.run(step);
    step.input = static_cast<const char*>(step.input) + rowBytes;
    step.output = static_cast<char*>(step.output) + rowBytes;
  }
  const Bytes stepwise = decode.check().output;

  // Another kernel may sum in another order when it decodes; on integers that cannot show.
  if (test.params().is("kernel", "user")) return;
  test.expectEqual("decode against prefill", stepwise, atOnce, operation.elementBytes(),
                   [&](size_t index) { return describePlace(operation.shape, index); });
}

}  // namespace

GB10_SUITE(ssm_conv, {.title = "A state-space model's convolution", .place = 170})

GB10_CONV_PROBE(ConvWidths,
                {.about = "The conv is right at every width to 16, and beyond.",
                 .source = ownReference("https://github.com/ggml-org/llama.cpp/issues/23015"),
                 .matrix = widths(settings),
                 .run = checkConvShape})

GB10_CONV_PROBE(ConvChannels,
                {.about = "The conv is right where the channels fill no whole block or vector.",
                 .source = kConvSource,
                 .matrix = channelCounts(settings),
                 .run = checkConvShape})

GB10_CONV_PROBE(ConvLengths,
                {.about = "The conv is right on both sides of the ends of tiles and grids.",
                 .source = ownReference("https://github.com/vllm-project/vllm/issues/10895"),
                 .matrix = lengths(settings),
                 .run = checkConvShape})

GB10_CONV_PROBE(ConvModels,
                {.about = "The conv is right in real models' decode, speculation and prefill.",
                 .source = kConvSource,
                 .matrix = models(settings),
                 .run = checkConvShape})

GB10_CONV_PROBE(ConvEpilogues, {.about = "Bias and SiLU work together and apart, in each type.",
                                .source = kConvSource,
                                .matrix = epilogues(settings),
                                .run = checkConvShape})

GB10_CONV_PROBE(ConvSpecialValues,
                {.about = "NaN and infinity reach just the outputs that use them, and SiLU is "
                          "accurate over its whole domain.",
                 .source = kConvSource,
                 .matrix = specialValues(settings),
                 .run = checkConvShape})

GB10_CONV_PROBE(ConvEmpty, {.about = "A conv without outputs succeeds and writes nothing.",
                            .source = kConvSource,
                            .matrix = emptySizes(settings),
                            .run = checkConvShape})

GB10_CONV_PROBE(ConvStepwise,
                {.about = "Decoding token by token gives what one prefill gives.",
                 .source = ownReference("https://github.com/ggml-org/llama.cpp/pull/9186"),
                 .matrix = sized(roundedAndExact(settings, kernelsOnce(settings, {"f32", "bf16"})),
                                 {4, 9}, {256}, {64}, {3}),
                 .run = checkStepwise})

}  // namespace gb10
