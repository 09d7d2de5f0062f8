#include <cmath>

#include <gmock/gmock.h>

#include "fixtures/conv/conv_inputs.h"
#include "tests/conv/tensors.h"

namespace gb10 {
namespace {

using testing::HasSubstr;

constexpr uint32_t kUnwritten = 0x7FA57FA5;

/// One output: the inputs times the weights.
ConvProblem dot(const FloatFormat& format, const std::vector<double>& inputs,
                const std::vector<double>& weights, bool silu = false, bool exactSums = false) {
  const ConvShape shape{static_cast<unsigned>(inputs.size()), 1, 1, 1};
  return {
      {format, shape, false, silu}, tensor(format, inputs), tensor(format, weights), {}, exactSums};
}

bool takes(const ConvProblem& problem, double output) {
  return checkConv(problem, tensor(problem.format, {output}), kUnwritten).wrong == 0;
}

/// Two sequences of two tokens and two channels, with a width of 2.
ConvProblem worked() {
  return {{kF32, {2, 2, 2, 2}, true},
          tensor(kF32, {1, 2, 3, 4, 5, 6, /**/ 7, 8, 9, 10, 11, 12}),
          tensor(kF32, {1, 10, /**/ -1, 2}),
          tensor(kF32, {100, 0}),
          true};
}

TEST(ConvReference, AgreesWithAnExampleWorkedOnPaper) {
  const Bytes output = tensor(kF32, {131, 6, 153, 8, 197, 12, 219, 14});
  EXPECT_EQ(checkConv(worked(), output, kUnwritten).description(), "");
}

TEST(ConvReference, CountsTheWrongAndLocatesTheFirst) {
  const Bytes output = tensor(kF32, {131, 6, 153, 8, 197, 13, 219, 0});
  EXPECT_EQ(checkConv(worked(), output, kUnwritten).description(),
            "2 of 8 outputs are wrong; the first, at sequence 1, token 0, channel 1, is 13; "
            "expected 12 within 0");
}

TEST(ConvReference, ChecksEveryElementOfAnOutputThatSpansManyTasks) {
  Random random(1);
  const ConvProblem problem =
      makeConvProblem({kF16, {1, 1001, 101, 3}}, ConvValues::kRandom, random);
  const Bytes zeros(2 * problem.shape.outputs());
  EXPECT_EQ(checkConv(problem, zeros, kUnwritten).wrong, problem.shape.outputs());
}

TEST(ConvReference, AllowsExactSumsNoError) {
  const ConvProblem problem = dot(kF32, {3, 4}, {2, 1}, false, true);
  EXPECT_TRUE(takes(problem, 10));
  EXPECT_FALSE(takes(problem, 10 + 0x1p-20));
  // The step below a power of two is half the step above it.
  EXPECT_FALSE(takes(dot(kBf16, {16}, {16}, false, true), 255));
}

TEST(ConvReference, BoundsASumByItsTermsNotItsResult) {
  const ConvProblem problem = dot(kF32, {1024, -1024}, {1, 1});
  EXPECT_TRUE(takes(problem, 0x1p-12));
  EXPECT_FALSE(takes(problem, 0x1p-12 * 1.02));
}

TEST(ConvReference, WantsSixteenBitOutputsRoundedToNearest) {
  const ConvProblem problem = dot(kBf16, {1, 0x1.8p-8}, {1, 1});
  EXPECT_TRUE(takes(problem, 1 + 0x1p-7));
  EXPECT_FALSE(takes(problem, 1));
  EXPECT_TRUE(takes(dot(kF16, {60000}, {2}), INFINITY));
  EXPECT_FALSE(takes(dot(kF16, {60000}, {2}), 65504));
  EXPECT_FALSE(takes(dot(kF16, {60000}, {1}), INFINITY));
}

TEST(ConvReference, FollowsThePolicyForNonFiniteSums) {
  EXPECT_TRUE(takes(dot(kF32, {INFINITY, 1}, {0, 1}), NAN));
  EXPECT_FALSE(takes(dot(kF32, {INFINITY, 1}, {0, 1}), 1));
  EXPECT_TRUE(takes(dot(kF32, {INFINITY}, {1}, true), INFINITY));
  EXPECT_FALSE(takes(dot(kF32, {INFINITY}, {1}, true), NAN));
  EXPECT_FALSE(takes(dot(kF32, {INFINITY}, {-1}), INFINITY));
  EXPECT_FALSE(takes(dot(kF32, {1}, {1}), NAN));

  const ConvProblem minusInfinity = dot(kF32, {-INFINITY}, {1}, true);
  EXPECT_TRUE(takes(minusInfinity, NAN));
  EXPECT_TRUE(takes(minusInfinity, -0.0));
  EXPECT_FALSE(takes(minusInfinity, -INFINITY));
}

TEST(ConvReference, DoesNotTakePoisonForARightNan) {
  const Bytes poison = {0xA5, 0x7F, 0xA5, 0x7F};
  EXPECT_THAT(checkConv(dot(kF32, {NAN}, {1}), poison, kUnwritten).description(),
              HasSubstr("was never written"));
}

TEST(ConvReference, TheSiluSweepTakesTheExponentialFormAndCatchesTheTanhForm) {
  Random random(1);
  const ConvProblem problem =
      makeConvProblem({kF32, {1, 64, 64, 1}, false, true}, ConvValues::kSiluSweep, random);
  const auto wrongWith = [&](float (*silu)(float)) {
    std::vector<double> outputs = valuesOf(kF32, problem.input);
    for (double& value : outputs) value = silu(static_cast<float>(value));
    return checkConv(problem, tensor(kF32, outputs), kUnwritten).wrong;
  };
  EXPECT_EQ(wrongWith([](float z) { return z / (1 + std::exp(-z)); }), 0);
  EXPECT_GT(wrongWith([](float z) { return z / 2 * (1 + std::tanh(z / 2)); }), 1000);
  EXPECT_GT(wrongWith([](float z) { return z * std::exp(z) / (1 + std::exp(z)); }), 100);
}

TEST(ConvInputs, DependOnTheSeedAlone) {
  const auto inputFor = [](uint64_t seed) {
    Random random(seed);
    return makeConvProblem({kBf16, {4, 1024, 600, 1}}, ConvValues::kRandom, random).input;
  };
  EXPECT_TRUE(inputFor(1) == inputFor(1));
  EXPECT_FALSE(inputFor(1) == inputFor(2));
}

TEST(ConvInputs, HoldWhatTheirKindPromises) {
  for (const FloatFormat& format : {kF32, kBf16, kF16}) {
    Random random(1);
    const auto inputs = [&](ConvValues values) {
      return valuesOf(format, makeConvProblem({format, {4, 64, 61, 1}}, values, random).input);
    };
    const auto ordinary = inputs(ConvValues::kRandom);
    EXPECT_THAT(ordinary, testing::Each(testing::AllOf(testing::Gt(-2), testing::Lt(2))));
    EXPECT_THAT(ordinary, testing::Contains(testing::Lt(-1.9)));
    const ConvProblem integers = makeConvProblem({format, {4, 64}}, ConvValues::kIntegers, random);
    EXPECT_THAT(valuesOf(format, integers.weights),
                testing::Each(testing::AnyOf(-3, -2, -1, 1, 2, 3)));
    const auto special = inputs(ConvValues::kNonFinite);
    EXPECT_THAT(special, testing::Contains(testing::IsNan()));
    EXPECT_THAT(special, testing::IsSupersetOf({HUGE_VAL, -HUGE_VAL}));
  }
}

}  // namespace
}  // namespace gb10
