#include "suites/common/float_forms.h"

#include <fmt/format.h>

namespace gb10 {
namespace {

using enum Approximation;

std::string opcodeOf(Operation operation, Rounding rounding, const FloatFormat& format,
                     bool packed) {
  using enum Operation;
  // These are subroutines that refine an approximation.
  if (operation == kSqrt) return "MUFU.RSQ";
  if (operation == kDiv || operation == kRcp) return format == kF64 ? "MUFU.RCP64H" : "MUFU.RCP";
  // ptxas makes every packed operation a fused one.
  if (packed) return "HFMA2";
  const char* unit = operation == kFma ? "FMA" : operation == kMul ? "MUL" : "ADD";
  if (format.bits() == 16) return fmt::format("H{}2{} ", unit, format == kBf16 ? ".BF16_V2" : "");
  constexpr const char* kModifiers[] = {"", "", ".RZ", ".RM", ".RP"};
  return fmt::format("{}{}{} ", format == kF64 ? 'D' : 'F', unit,
                     kModifiers[static_cast<int>(rounding)]);
}

std::vector<RoundedForm> listRoundedForms() {
  using enum Operation;
  using enum Rounding;
  std::vector<RoundedForm> forms;
  const auto add = [&](Operation operation, Rounding rounding, FloatFormat format, bool packed) {
    forms.push_back({{fmt::format("{}{}", nameOf(operation), modifierOf(rounding)), format, packed,
                      operandCount(operation), opcodeOf(operation, rounding, format, packed)},
                     operation,
                     rounding});
  };
  for (const Operation operation : {kAdd, kSub, kMul, kFma, kDiv, kRcp, kSqrt}) {
    for (const Rounding rounding : {NearestEven, TowardZero, Down, Up}) {
      for (const FloatFormat& format : {kF32, kF64}) add(operation, rounding, format, false);
    }
  }
  for (const Operation operation : {kAdd, kSub, kMul, kFma}) {
    for (const FloatFormat& format : {kF16, kBf16}) {
      for (const bool packed : {false, true}) add(operation, NearestEven, format, packed);
    }
  }
  return forms;
}

std::vector<ApproximateForm> listApproximateF32Forms() {
  std::vector<ApproximateForm> forms;
  const auto add = [&](const std::string& mnemonic, Approximation function, const char* opcode) {
    for (const bool flushes : {false, true}) {
      if (flushes && function == kTanh) continue;
      forms.push_back(
          {{mnemonic + (flushes ? ".ftz" : ""), kF32, false, isDivision(function) ? 2 : 1, opcode},
           function,
           flushes});
    }
  };
  add("rcp.approx", kRcp, "MUFU.RCP ");
  add("sqrt.approx", kSqrt, "MUFU.SQRT ");
  add("rsqrt.approx", kRsqrt, "MUFU.RSQ ");
  add("sin.approx", kSin, "MUFU.SIN ");
  add("cos.approx", kCos, "MUFU.COS ");
  add("lg2.approx", kLg2, "MUFU.LG2 ");
  add("ex2.approx", kEx2, "MUFU.EX2 ");
  add("tanh.approx", kTanh, "MUFU.TANH ");
  add("div.approx", kDivApprox, "MUFU.RCP ");
  add("div.full", kDivFull, "MUFU.RCP ");
  return forms;
}

}  // namespace

std::string TableForm::instruction() const {
  return fmt::format("{}.{}{}", mnemonic, format.name, packed ? "x2" : "");
}

const std::vector<RoundedForm>& roundedForms() {
  static const std::vector<RoundedForm> all = listRoundedForms();
  return all;
}

const std::vector<ApproximateForm>& approximateF32Forms() {
  static const std::vector<ApproximateForm> all = listApproximateF32Forms();
  return all;
}

const std::vector<ApproximateForm>& approximateHalfForms() {
  static const std::vector<ApproximateForm> forms = [] {
    std::vector<ApproximateForm> list;
    for (const bool packed : {false, true}) {
      list.push_back({{"tanh.approx", kF16, packed, 1, "MUFU.TANH.F16"}, kTanhF16});
      list.push_back({{"tanh.approx", kBf16, packed, 1, "MUFU.TANH.BF16"}, kTanhBf16});
      list.push_back({{"ex2.approx", kF16, packed, 1, "MUFU.EX2.F16"}, kEx2F16});
      list.push_back({{"ex2.approx.ftz", kBf16, packed, 1, "MUFU.EX2.BF16"}, kEx2Bf16, true});
    }
    return list;
  }();
  return forms;
}

}  // namespace gb10
