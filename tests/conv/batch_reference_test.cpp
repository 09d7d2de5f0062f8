#include <gmock/gmock.h>

#include "fixtures/conv/conv_batch.h"
#include "fixtures/conv/conv_layout.h"
#include "support/poison.h"
#include "tests/conv/tensors.h"

namespace gb10 {
namespace {

using testing::ElementsAre;

/// One channel, with taps of 100, 10 and 1, so that an output's digits are its window.
ConvProblem digits(ConvBatch batch, const std::vector<double>& tokens,
                   const std::vector<double>& state) {
  const ConvShape shape{3, 1, static_cast<unsigned>(tokens.size()),
                        static_cast<unsigned>(batch.sequences.size())};
  batch.isPacked = true;
  return {{.shape = shape, .batch = batch},
          tensor(kF32, tokens),
          tensor(kF32, {100, 10, 1}),
          {},
          true,
          tensor(kF32, state)};
}

/// A long sequence, an empty one, padding, one shorter than the width, and a new one.
ConvProblem mixed() {
  return digits({.sequences = {{3, 2}, {0, 3}, {1, -1}, {1, 0}, {1, 1, false}},
                 .slotCount = 4,
                 .stateRows = 2},
                {1, 2, 3, 4, 5, 6}, {7, 8, /**/ 9, 9, /**/ 8, 9, /**/ 4, 4});
}

TEST(BatchReference, AgreesWithPackedSequencesWorkedOnPaper) {
  Bytes output = tensor(kF32, {891, 912, 123, 0, 785, 6});
  EXPECT_EQ(whyOutputIsWrong(mixed(), output, SkippedRows::kUntouchedOrZero), "");
  EXPECT_EQ(whyOutputIsWrong(mixed(), output, SkippedRows::kUntouched),
            "row 3 of the output is padding, yet its channel 0 became 0");
  fillWithPoison({&output[12], 4});
  EXPECT_EQ(whyOutputIsWrong(mixed(), output, SkippedRows::kUntouched), "");
  EXPECT_THAT(valuesOf(kF32, expectedFinalState(mixed())), ElementsAre(8, 5, 0, 6, 2, 3, 4, 4));
}

TEST(BatchReference, NamesTheSequenceAndTheSlotThatAreWrong) {
  EXPECT_EQ(whyOutputIsWrong(mixed(), tensor(kF32, {891, 912, 123, 0, 345, 456}),
                             SkippedRows::kUntouchedOrZero),
            "2 of 5 outputs are wrong; the first, at sequence 3, token 0, channel 0, is 345; "
            "expected 785 within 0");
  EXPECT_EQ(whyStateIsWrong(mixed(), tensor(kF32, {8, 5, 0, 6, 2, 3, 4, 0})),
            "1 of the state's 8 elements are wrong; the first, in slot 3 (sequence 1, a skipped "
            "one of 0 tokens), row 1, channel 0, is 0; expected 4");
}

TEST(BatchReference, AgreesWithSpeculationWorkedOnPaper) {
  // The last call had the history 0 1 and the tokens 2 3 4, of which two were accepted.
  const ConvProblem problem =
      digits({.sequences = {{2, 0, true, 2}}, .slotCount = 1, .stateRows = 4, .speculates = true},
             {5, 6}, {1, 2, 3, 4});
  EXPECT_EQ(whyOutputIsWrong(problem, tensor(kF32, {235, 356}), SkippedRows::kUntouched), "");
  EXPECT_THAT(valuesOf(kF32, expectedFinalState(problem)), ElementsAre(3, 5, 6, 4));
}

TEST(BatchReference, ReadsF32WeightsWithSixteenBitData) {
  const ConvProblem problem{{.format = kBf16, .shape = {2, 1, 1, 1}, .f32Weights = true},
                            tensor(kBf16, {1, 1}),
                            tensor(kF32, {1 + 0x1p-12, -1}),
                            {},
                            true};
  EXPECT_EQ(whyOutputIsWrong(problem, tensor(kBf16, {0x1p-12}), SkippedRows::kUntouched), "");
  EXPECT_NE(whyOutputIsWrong(problem, tensor(kBf16, {0}), SkippedRows::kUntouched), "");
}

TEST(RowLayout, PutsEachSequencesChannelsInRowsOfTime) {
  const RowLayout rows = ConvLayout({.shape = {1, 3, 2, 2}}, {.input = true}).input;
  const Bytes onHost = tensor(kF16, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  EXPECT_THAT(valuesOf(kF16, rows.inRowOrder(onHost, 2)),
              ElementsAre(1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12));
  EXPECT_EQ(rows.inHostOrder(rows.inRowOrder(onHost, 2), 2), onHost);
}

}  // namespace
}  // namespace gb10
