// The formats and the arithmetic on them, against LLVM's software floating point.
#include <cfenv>
#include <cmath>

#include <gtest/gtest.h>
#include <llvm/ADT/APFloat.h>

#include "fixtures/reference/arithmetic.h"

namespace gb10 {
namespace {

using llvm::APFloat;
using enum Operation;
using enum Rounding;

const llvm::fltSemantics& semanticsOf(const FloatFormat& format) {
  if (format == kF64) return APFloat::IEEEdouble();
  if (format == kF32) return APFloat::IEEEsingle();
  return format == kF16 ? APFloat::IEEEhalf() : APFloat::BFloat();
}

llvm::RoundingMode modeOf(Rounding rounding) {
  constexpr llvm::RoundingMode kModes[] = {APFloat::rmNearestTiesToEven,
                                           APFloat::rmNearestTiesToAway, APFloat::rmTowardZero,
                                           APFloat::rmTowardNegative, APFloat::rmTowardPositive};
  return kModes[static_cast<int>(rounding)];
}

APFloat numberOf(const FloatFormat& format, uint64_t code) {
  return {semanticsOf(format), llvm::APInt(format.bits(), code)};
}

uint64_t codeOf(const FloatFormat& format, const APFloat& number) {
  return number.isNaN() ? format.nanCode() : number.bitcastToAPInt().getZExtValue();
}

TEST(FloatFormat, HasThePublishedExtremes) {
  const struct {
    FloatFormat format;
    double codeOne;
    double largest;
  } rows[] = {
      {kF16, 0x1p-24, 65504},     {kBf16, 0x1p-133, 0x1.fep127}, {kTf32, 0x1p-136, 0x1.ffcp127},
      {kE5m2, 0x1p-16, 57344},    {kE4m3, 0x1p-9, 448},          {kUe4m3, 0x1p-9, 448},
      {kE3m2, 0.0625, 28},        {kE2m3, 0.125, 7.5},           {kE2m1, 0.5, 6},
      {kUe8m0, 0x1p-126, 0x1p127}};
  for (const auto& row : rows) {
    EXPECT_EQ(decode(row.format, 1), row.codeOne) << row.format.name;
    EXPECT_EQ(decode(row.format, row.format.maxFiniteCode()), row.largest) << row.format.name;
  }
  EXPECT_EQ(decode(kUe8m0, 0), 0x1p-127);
  EXPECT_TRUE(std::isnan(decode(kE4m3, 0xFF)));
  EXPECT_EQ(decode(kE5m2, 0xFC), -INFINITY);
}

TEST(FloatFormat, EachRoundingPicksItsNeighbour) {
  for (const FloatFormat& format : {kF16, kBf16, kE5m2, kE4m3, kUe4m3, kE3m2, kE2m3, kE2m1}) {
    for (uint64_t code = 0; code < format.maxFiniteCode(); ++code) {
      const double low = decode(format, code);
      const double middle = (low + decode(format, code + 1)) / 2;
      ASSERT_EQ(ulpOf(format, low), 2 * (middle - low)) << format.name << ' ' << code;
      const std::array actual = {encode(format, low, Up),
                                 encode(format, std::nextafter(middle, 0), NearestAway),
                                 encode(format, middle, Down),
                                 encode(format, middle, TowardZero),
                                 encode(format, middle, NearestEven),
                                 encode(format, middle, NearestAway),
                                 encode(format, std::nextafter(low, INFINITY), Up),
                                 encode(format, std::nextafter(middle, INFINITY), NearestEven)};
      const uint64_t next = code + 1;
      ASSERT_EQ(actual, (std::array{code, code, code, code, code + code % 2, next, next, next}))
          << format.name;
    }
  }
}

TEST(FloatFormat, OverflowsAsTheFormatAndRoundingSay) {
  EXPECT_EQ(encode(kF16, 65520), 0x7C00U);
  EXPECT_EQ(encode(kF16, -1e9, Up), 0xFBFFU);
  EXPECT_EQ(encode(kF16, INFINITY, TowardZero), 0x7C00U);
  EXPECT_EQ(encode(kF16, -INFINITY, NearestEven, Overflow::Saturate), 0xFBFFU);
  EXPECT_EQ(encode(kE4m3, 464), 0x7EU);
  EXPECT_EQ(encode(kE4m3, 465), 0x7FU);
  EXPECT_EQ(encode(kE2m1, -INFINITY), 0xFU);
  EXPECT_EQ(encode(kE2m1, -NAN), 0x7U);
}

TEST(FloatFormat, NarrowsAsApFloatDoes) {
  Random random(1);
  for (const Operands& operands : testingOperands(kRcp, kF32, 4000, random)) {
    for (const FloatFormat& format : {kF16, kBf16}) {
      for (const Rounding rounding : {NearestEven, NearestAway, TowardZero, Down, Up}) {
        APFloat number = numberOf(kF32, operands[0]);
        bool inexact = false;
        number.convert(semanticsOf(format), modeOf(rounding), &inexact);
        ASSERT_EQ(encode(format, decode(kF32, operands[0]), rounding), codeOf(format, number))
            << format.name << modifierOf(rounding) << ' ' << std::hex << operands[0];
      }
    }
  }
}

uint64_t byApFloat(Operation operation, const FloatFormat& format, Rounding rounding,
                   const Operands& operands) {
  APFloat a = numberOf(format, operation == kRcp ? encode(format, 1) : operands[0]);
  const APFloat b = numberOf(format, operands[operation == kRcp ? 0 : 1]);
  const llvm::RoundingMode mode = modeOf(rounding);
  if (operation == kAdd) a.add(b, mode);
  if (operation == kSub) a.subtract(b, mode);
  if (operation == kMul) a.multiply(b, mode);
  if (operation == kDiv || operation == kRcp) a.divide(b, mode);
  if (operation == kFma) a.fusedMultiplyAdd(b, numberOf(format, operands[2]), mode);
  return codeOf(format, a);
}

TEST(Arithmetic, AgreesWithApFloat) {
  Random random(2);
  for (const Operation operation : {kAdd, kSub, kMul, kFma, kDiv, kRcp}) {
    for (const FloatFormat& format : {kF64, kF32, kF16, kBf16}) {
      const auto operands =
          testingOperands(operation, format, operation == kFma ? 52000 : 5000, random);
      for (const Rounding rounding : {NearestEven, TowardZero, Down, Up}) {
        const std::vector<uint64_t> results = roundedResults(operation, format, rounding, operands);
        for (size_t i = 0; i < results.size(); ++i) {
          ASSERT_EQ(results[i], byApFloat(operation, format, rounding, operands[i]))
              << nameOf(operation) << modifierOf(rounding) << '.' << format.name << std::hex << ' '
              << operands[i][0] << ' ' << operands[i][1] << ' ' << operands[i][2];
        }
      }
    }
  }
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST(Arithmetic, DirectedSquareRootsEncloseTheRoot) {
  Random random(3);
  const std::vector<Operands> operands = testingOperands(kSqrt, kF32, 5000, random);
  const std::vector<uint64_t> down = roundedResults(kSqrt, kF32, Down, operands);
  const std::vector<uint64_t> up = roundedResults(kSqrt, kF32, Up, operands);
  for (size_t i = 0; i < operands.size(); ++i) {
    const double x = decode(kF32, operands[i][0]);
    if (!(x >= 0)) continue;
    const double low = decode(kF32, down[i]);
    const double high = decode(kF32, up[i]);
    ASSERT_TRUE(low * low <= x && x <= high * high) << x;
    ASSERT_EQ(up[i] - down[i], low * low == x ? 0U : 1U) << x;
  }
  EXPECT_EQ(roundedResults(kSqrt, kF64, Down, {{encode(kF64, 2)}})[0], 0x3FF6A09E667F3BCCU);
  EXPECT_EQ(roundedResults(kSqrt, kF64, Up, {{encode(kF64, 2)}})[0], 0x3FF6A09E667F3BCDU);
}

TEST(Arithmetic, RandomOperandsReachTiesAndBothEndsOfTheRange) {
  constexpr size_t kEdgePairs = 36 * 36;
  for (const Operation operation : {kAdd, kMul}) {
    Random random(4);
    const std::vector<Operands> operands = testingOperands(operation, kF32, 50000, random);
    int ties = 0;
    int subnormals = 0;
    int overflows = 0;
    for (size_t i = kEdgePairs; i < operands.size(); ++i) {
      const double a = decode(kF32, operands[i][0]);
      const double b = decode(kF32, operands[i][1]);
      const double result = operation == kAdd ? a + b : a * b;
      ties += encode(kF32, result, NearestEven) != encode(kF32, result, NearestAway);
      subnormals += std::fpclassify(static_cast<float>(result)) == FP_SUBNORMAL;
      overflows += kF32.isInfinity(encode(kF32, result));
    }
    EXPECT_GT(std::min({ties, subnormals, overflows}), 20) << nameOf(operation);
  }
}

}  // namespace
}  // namespace gb10
