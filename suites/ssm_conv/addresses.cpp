// The conv over where its tensors lie: strides, alignment, the ends of pages, large offsets.

#include "fixtures/probe/probe.h"
#include "suites/ssm_conv/conv_probe.h"
#include "suites/ssm_conv/layouts.h"

namespace gb10 {
namespace {

Matrix layouts(const RunSettings& settings) {
  const Matrix kernels =
      withModelEpilogue(settings, convKernels(settings)).where([](const Params& params) {
        return !params.is("type", "f16") || params.is("kernel", "tuned") ||
               params.is("kernel", "user");
      });
  return sized(kernels.axis("layout", layoutNames()), {3, 4}, {136}, {21}, {3})
      .where([](const Params& params) {
        return params.flag("bias") || !params.is("layout", "shifted bias");
      });
}

Matrix pageEdges(const RunSettings& settings) {
  const Matrix all = withModelEpilogue(settings, kernelsOnce(settings, {"f32", "bf16"}));
  const Matrix ends = all.axis("edge", {"end"});
  const Matrix libraries = ends.where([](const Params& params) {
    return params.is("kernel", "library") || params.is("kernel", "user");
  });
  return sized(ends, {4}, {256}, {1, 63, 64, 65, 127, 128, 129, 257, 4099}, {1}) +
         sized(all.axis("edge", {"end", "start"}), {3, 9}, {129, 132}, {13}, {2}) +
         sized(libraries, {4}, {10240}, {4099}, {1});
}

/// The axis `past` is the power of two that the last offsets pass. They stay below the next.
Matrix largeOffsets(const RunSettings& settings) {
  const Matrix kernels = withModelEpilogue(settings, kernelsOnce(settings, {"f32", "bf16"}))
                             .where([](const Params& params) {
                               return !params.is("kernel", "plain") || params.is("type", "f32");
                             });
  const auto along = [&](const std::vector<Value>& strides) {
    return kernels.axis("stride", strides)
        .axis("past", {31, 32})
        .optionalAxis("spacing", {"aligned", "odd"})
        .where([](const Params& params) {
          return params.is("spacing", "aligned") ||
                 (params.is("past", 32) && params.is("type", "f32") &&
                  !params.is("kernel", "plain"));
        });
  };
  // The two published faults: a sequence stride of 2^31, and a token stride of 2^28.
  const auto reported = [&](const char* stride) {
    return kernels.axis("stride", {stride}).axis("past", {32}).axis("spacing", {"power of two"});
  };
  // Prefill and decode are often different kernels.
  return sized(along({"input token", "weights", "output token"}), {4}, {28}, {28}, {1}) +
         sized(along({"input seq", "output seq"}), {4}, {12}, {1, 13}, {3}) +
         sized(reported("input seq"), {4}, {128}, {4}, {3}) +
         sized(reported("input token"), {4}, {128}, {20}, {1});
}

uint64_t strideOf(const Params& params) {
  const uint64_t boundary = uint64_t{1} << params.count("past");
  const bool partsSequences = params.text("stride").ends_with("seq");
  const uint64_t round = boundary / (partsSequences ? 2 : 16);
  if (params.is("spacing", "power of two")) return round;
  // With a little added, a wrapped offset lands on poison, not on another row.
  return round + (params.is("spacing", "odd") ? 1025 : 1024);
}

void checkLargeOffset(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  const uint64_t stride = strideOf(test.params());
  test.record("stride_elements", stride);
  const ConvLayout layout =
      layoutWithStride(ConvLayout(operation), test.params().text("stride"), stride);
  ConvCase(test, operation, layout, Placement::kSparseIfLarge).runAndCheck();
}

}  // namespace

GB10_CONV_PROBE(ConvLayouts,
                {.about = "The conv takes any stride and alignment, and leaves padding alone.",
                 .source = kConvSource,
                 .matrix = layouts(settings),
                 .run = checkLayout})

GB10_CONV_PROBE(ConvPageEdges,
                {.about = "The conv reads and writes nothing before or after its tensors.",
                 .source = ownReference("https://github.com/Dao-AILab/causal-conv1d/pull/101"),
                 .matrix = pageEdges(settings),
                 .run = checkPageEdge})

GB10_CONV_PROBE(ConvLargeOffsets,
                {.about = "Offsets past 2^31 and 2^32 elements do not wrap, on any axis.",
                 .source = ownReference("https://github.com/Dao-AILab/causal-conv1d/pull/114"),
                 .matrix = largeOffsets(settings),
                 .run = checkLargeOffset})

}  // namespace gb10
