// The conv as servers call it, over where its tensors lie.

#include "fixtures/probe/probe.h"
#include "suites/ssm_conv/layouts.h"
#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {
namespace {

Matrix layouts(const RunSettings& settings) {
  const Matrix libraries = servingLibraries(settings);
  const Matrix tensors = libraries.axis("layout", layoutNames()).where([](const Params& params) {
    return params.flag("bias") || !params.is("layout", "shifted bias");
  });
  const Matrix states = called(libraries.axis("layout", stateLayoutNames()), {"slots"},
                               {"channels"}, {"channels", "time"});
  return sized(called(tensors, {"in place"}, {"channels", "time", "time-to-channels"}), {4}, {40},
               {24}, {3}) +
         sized(called(tensors, {"slots"}), {4}, {1032}, {1}, {65}) +
         sized(states, {4}, {1032}, {1}, {65}) + sized(states, {4}, {40}, {3, 24}, {5});
}

Matrix pageEdges(const RunSettings& settings) {
  const Matrix both = servingLibraries(settings).axis("edge", {"end", "start"});
  const Matrix ends = servingLibraries(settings).axis("edge", {"end"});
  return sized(called(both, {"packed", "packed drafts"}), {4}, {136}, {13}, {5}) +
         sized(called(both, {"slots"}, {"channels"}, {"channels", "time"}), {4}, {1032}, {1},
               {65}) +
         sized(called(both, {"apart"}), {4}, {136}, {2, 65}, {2}) +
         sized(called(both, {"in src", "no state", "in place"}, {"time", "time-to-channels"}), {4},
               {136}, {33}, {2}) +
         // Around the sizes from which the last tile is whole, and is read without checks.
         sized(called(both, {"in src", "in place"}, {"time-to-channels"}), {4}, {32},
               {260, 261, 268, 269}, {2}) +
         sized(called(both, {"in src", "in place"}, {"time-to-channels"}), {4}, {64},
               {255, 256, 257}, {2}) +
         // The same with the tiles of a long prefill.
         sized(called(ends, {"in src", "in place"}, {"time-to-channels"}), {4}, {4160}, {1024},
               {1}) +
         // The same with rows that are long enough to be fetched in pairs of lines.
         sized(called(ends, {"in src"}, {"time-to-channels"}), {4}, {576}, {4096}, {1}) +
         sized(called(ends, {"no state"}, {"time"}), {4}, {136}, {40}, {2}) +
         sized(called(ends, {"packed no state"}), {4}, {256}, {63, 65, 4099}, {1}) +
         sized(called(ends, {"packed"}), {4}, {8}, {13}, {33});
}

Matrix largeOffsets(const RunSettings& settings) {
  const Matrix bf16 = servingLibraries(settings).where(
      [](const Params& params) { return params.is("type", "bf16"); });
  const auto along = [&](const std::vector<Value>& strides) {
    return bf16.axis("stride", strides);
  };
  const Matrix state = along({"state seq", "state token"});
  const Matrix seqs = along({"input seq", "output seq"});
  return sized(called(state, {"slots"}), {4}, {8}, {1, 3, 13}, {3}) +
         sized(called(along({"state seq", "input seq", "output seq"}), {"slots"}), {4}, {32768},
               {1}, {3}) +
         sized(called(along({"state channel"}), {"slots"}, {"channels"}, {"time"}), {4}, {4},
               {1, 13}, {3}) +
         sized(called(along({"state token"}), {"drafts"}), {4}, {8}, {3}, {3}) +
         sized(called(along({"input token", "output token"}), {"packed"}), {4}, {8}, {5}, {3}) +
         sized(called(seqs, {"no state"}, {"channels", "time", "time-to-channels"}), {4}, {8}, {16},
               {3}) +
         sized(called(along({"input channel", "output channel"}), {"no state"}, {"time"}), {4}, {4},
               {3, 16, 17}, {1}) +
         sized(called(along({"input channel"}), {"in src"}, {"time-to-channels"}), {4}, {4}, {16},
               {1});
}

/// The later half of the axis lies past 2^32. With a little added, a wrapped offset lands on
/// poison.
void checkLargeOffset(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  const ConvLayout dense = convLayout(test.params(), operation);
  const std::string& name = test.params().text("stride");
  const uint64_t half = (extentAlong(dense, name) + 1) / 2;
  const uint64_t stride = ((uint64_t{1} << 32) / half / 1024 + 128) * 1024;
  test.record("stride_elements", stride);
  ConvCase(test, operation, layoutWithStride(dense, name, stride), Placement::kSparseIfLarge)
      .runAndCheck();
}

}  // namespace

GB10_SERVING_PROBE(
    ConvStateLayouts,
    {.about = "The conv with a state takes any stride and alignment, and leaves padding alone.",
     .source = kServingSource,
     .matrix = layouts(settings),
     .run = checkLayout})

GB10_SERVING_PROBE(
    ConvStateEdges,
    {.about = "The conv touches nothing before or after its state, its indices or its tensors.",
     .source = ownReference("https://github.com/Dao-AILab/causal-conv1d/pull/101"),
     .matrix = pageEdges(settings),
     .run = checkPageEdge})

GB10_SERVING_PROBE(ConvStateOffsets,
                   {.about = "Offsets past 2^32 elements do not wrap in a state, in packed "
                             "sequences or with time contiguous.",
                    .source = ownReference("https://github.com/Dao-AILab/causal-conv1d/pull/114"),
                    .matrix = largeOffsets(settings),
                    .run = checkLargeOffset})

}  // namespace gb10
