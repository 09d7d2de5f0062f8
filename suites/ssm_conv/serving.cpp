// The conv as servers call it: with a state, slots, drafts, packed sequences and either layout.

#include "fixtures/probe/probe.h"
#include "ssm/launches.h"
#include "suites/ssm_conv/serving_probe.h"

namespace gb10 {
namespace {

Matrix states(const RunSettings& settings) {
  const Matrix all =
      called(servingKernels(settings), {"no state", "initial", "final", "apart", "in place"});
  const Matrix libraries = called(servingLibraries(settings), {"initial", "apart"});
  return sized(all, {4}, {136}, {1, 2, 3, 4, 9, 11, 37}, {3}) +
         sized(called(servingLibraries(settings), {"apart", "in place"}), {2, 3, 9}, {136},
               {1, 2, 7, 8, 37}, {3}) +
         sized(libraries, {4}, {64}, {63, 64, 65, 66, 1021, 1022, 1023, 1024, 1025, 1026, 1027},
               {2}) +
         sized(called(servingKernels(settings), {"flags"}, {"channels"}, {"channels", "time"}),
               {1, 4}, {136}, {1, 2, 37}, {6}) +
         sized(called(servingLibraries(settings), {"in place"}), {4}, {65536}, {13}, {1}) +
         // One block may save the state while another has yet to read it.
         sized(called(servingLibraries(settings), {"in place"}), {4}, {512}, {65, 1025}, {2});
}

Matrix updates(const RunSettings& settings) {
  const std::vector<Value> states = {"channels", "time"};
  const Matrix all = called(servingKernels(settings), {"slots", "overwrite"}, {"channels"}, states);
  const Matrix slots = called(servingLibraries(settings), {"slots"}, {"channels"}, states);
  const Matrix byChannels = called(servingLibraries(settings), {"slots"});
  return sized(all, {4}, {1032}, {1}, {1, 8, 67}) + sized(all, {4}, {136}, {2, 3, 5, 19}, {6}) +
         sized(slots, {2, 3, 4, 9}, {131, 136}, {1, 3}, {6}) +
         sized(byChannels, {4}, {1536}, {1}, {256}) + sized(slots, {4}, {65536}, {1}, {5}) +
         // More than the 65535 blocks that a grid has: along y for two tokens, z for width 5.
         sized(byChannels, {4, 5}, {1}, {1}, {65537}) + sized(byChannels, {4}, {1}, {2}, {65537});
}

Matrix drafts(const RunSettings& settings) {
  const Matrix all = called(servingKernels(settings), {"drafts", "packed drafts"}, {"channels"},
                            {"channels", "time"});
  return sized(all, {4}, {136}, {1, 2, 4, 5, 9}, {12}) + sized(all, {2, 3, 6}, {131}, {3}, {12}) +
         sized(called(servingKernels(settings), {"packed overwrite"}), {4}, {136}, {5}, {12});
}

Matrix packed(const RunSettings& settings) {
  const Matrix all =
      called(servingKernels(settings), {"packed no state", "packed apart", "packed"});
  const Matrix slots = called(servingLibraries(settings), {"packed"});
  // On both sides of the numbers of sequences at which a warp's search takes one more step.
  return sized(all, {4}, {136}, {1, 3, 20, 150}, {1, 2, 13}) +
         sized(all, {4}, {8}, {2, 40}, {31, 32, 33, 64, 1025}) +
         sized(slots, {2, 3, 9}, {131, 136}, {20}, {13}) + sized(slots, {4}, {65536}, {7}, {5}) +
         // The weights stay finite: a conv may skip a missing history, or multiply by zeros.
         sized(called(servingKernels(settings).axis("values", {"non-finite inputs"}),
                      {"packed no state"}),
               {4}, {136}, {20}, {13});
}

Matrix timeOrders(const RunSettings& settings) {
  const std::vector<Value> orders = {"time", "time-to-channels"};
  const Matrix all = called(servingKernels(settings), {"in src", "no state", "in place"}, orders);
  const Matrix libraries = called(servingLibraries(settings), {"in src", "no state"}, orders);
  return sized(all, {4}, {128}, {1, 2, 9, 32, 33, 129, 520}, {2}) +
         sized(libraries, {3, 9}, {128}, {1, 32, 33}, {2}) +
         sized(libraries, {4}, {1, 33, 130}, {127, 128, 1027}, {1}) +
         sized(called(servingKernels(settings), {"flags", "packed"}, orders, {"time"}), {4}, {40},
               {3, 64, 700}, {6}) +
         sized(called(servingKernels(settings), {"overwrite", "drafts"}, {"time"}, {"time"}), {4},
               {40}, {3, 19}, {6}) +
         sized(called(servingKernels(settings), {"in src", "in place"}, {"channels-to-time"}), {4},
               {40}, {3, 19}, {2}) +
         sized(libraries, {4}, {65536}, {16}, {1}) +
         // Even rows so long that each has whole warps, and several blocks.
         sized(called(servingLibraries(settings), {"no state", "in place", "flags"}, {"time"}), {4},
               {5}, {1032}, {6}) +
         // Large enough for several of the tiles that a long prefill has.
         sized(called(servingLibraries(settings), {"in src", "in place"}, {"time-to-channels"}),
               {4}, {4104}, {1027}, {1});
}

/// These calls reach every kernel of a type and width.
Matrix paths(const Matrix& kernels, const std::vector<Value>& widths) {
  const Matrix steps = called(kernels, {"slots"});
  return sized(called(kernels, {"slots"}, {"channels"}, {"channels", "time"}), widths, {1032}, {1},
               {65}) +
         sized(steps, widths, {40}, {1, 3, 21}, {5}) + sized(steps, widths, {41}, {3, 21}, {5}) +
         sized(called(kernels, {"in place"}, {"time"}), widths, {40}, {24, 21}, {2}) +
         sized(called(kernels, {"in src"}, {"time-to-channels"}), widths, {40}, {21, 300}, {2});
}

Matrix typesAndPaths(const RunSettings& settings) {
  const Matrix kernels = convKernels(settings)
                             .optionalAxis("weights", {"same", "f32"})
                             .where([](const Params& params) {
                               return !params.is("type", "f32") || params.is("weights", "same");
                             });
  const Matrix withBias = withEpilogues(settings, kernels).where([](const Params& params) {
    return params.flag("bias") && params.flag("silu");
  });
  const Matrix notPlain =
      withBias.where([](const Params& params) { return !params.is("kernel", "plain"); });
  const Matrix exact =
      withEpilogues(settings, kernels).axis("values", {"integers"}).where([](const Params& params) {
        return !params.flag("bias") && !params.flag("silu") && !params.is("kernel", "plain") &&
               !params.is("kernel", "tuned") && params.is("weights", "same");
      });
  const Matrix mixed =
      withBias.where([](const Params& params) { return params.is("weights", "f32"); });
  return paths(notPlain, {2, 3, 4}) + paths(exact, {4}) +
         sized(called(withBias, {"packed", "packed drafts"}), {4}, {40}, {21}, {13}) +
         sized(called(mixed, {"in src"}), {1, 4, 9}, {136}, {1, 21}, {2});
}

/// Records the kernel, so that a self-test can tell that none is left out.
void checkPath(Case& test) {
  const ConvOperation operation = convOperation(test.params());
  ConvCase conv(test, operation, convLayout(test.params(), operation));
  if (test.params().is("kernel", "library")) {
    test.record("path", tunedLaunches(conv.args(), operation.format.name).front().kernel);
  }
  conv.runAndCheck();
}

Matrix badIndices(const RunSettings& settings) {
  const Matrix kernels = servingKernels(settings);
  return sized(called(kernels, {"bad slots"}, {"channels", "time", "time-to-channels"}), {4}, {136},
               {3, 24}, {12}) +
         sized(called(kernels, {"bad slots"}), {4}, {136, 8192}, {1}, {12}) +
         sized(called(kernels, {"packed bad slots", "packed bad drafts"}), {4, 6}, {136}, {20},
               {12});
}

}  // namespace

GB10_SERVING_PROBE(
    ConvState,
    {.about =
         "A prefill starts from its initial state and saves its final one, however short it is.",
     .source = ownReference("https://github.com/vllm-project/vllm/pull/9838"),
     .matrix = states(settings),
     .run = checkConvShape})

GB10_SERVING_PROBE(ConvUpdate,
                   {.about = "Decode updates each sequence's slot in place, and no other.",
                    .source = kServingSource,
                    .matrix = updates(settings),
                    .run = checkConvShape})

GB10_SERVING_PROBE(
    ConvDrafts, {.about = "Speculation goes on from the accepted tokens, and saves the new drafts.",
                 .source = kServingSource,
                 .matrix = drafts(settings),
                 .run = checkConvShape})

GB10_SERVING_PROBE(ConvPacked,
                   {.about = "Packed sequences of mixed lengths see nothing of their neighbours.",
                    .source = kServingSource,
                    .matrix = packed(settings),
                    .run = checkConvShape})

GB10_SERVING_PROBE(
    ConvTime, {.about = "The conv is right with time contiguous in its input, its output or both.",
               .source = kConvSource,
               .matrix = timeOrders(settings),
               .run = checkConvShape})

GB10_SERVING_PROBE(ConvTypes,
                   {.about = "Every kind of call is right in each type, also with f32 weights.",
                    .source = kConvSource,
                    .matrix = typesAndPaths(settings),
                    .run = checkPath})

// What a user's function does with an index out of range is its own affair.
GB10_BUILT_IN_SERVING_PROBE(
    ConvBadIndices, {.about = "The built-in conv skips a sequence with an index out of range.",
                     .source = kServingSource,
                     .matrix = badIndices(settings),
                     .run = checkConvShape})

}  // namespace gb10
