#include <fmt/format.h>

#include "fixtures/probe/probe.h"
#include "suites/math/table.h"

namespace gb10 {
namespace {

constexpr size_t kOperandCount = size_t{1} << 17;

struct RoundedForm : TableForm {
  Operation operation;
  Rounding rounding;
};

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

std::vector<RoundedForm> listForms() {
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

const std::vector<RoundedForm>& forms() {
  static const std::vector<RoundedForm> all = listForms();
  return all;
}

Build buildOf(bool bf16) {
  Build build{.name = bf16 ? "RoundedBf16" : "Rounded"};
  if (bf16) build.needs = {"add.bf16x2"};
  for (const RoundedForm& form : forms()) {
    if ((form.format == kBf16) == bf16) addKernel(build, form);
  }
  return build;
}

std::string describeOperands(const RoundedForm& form, const Operands& operands, size_t index) {
  std::string text = form.instruction() + " of";
  for (int i = 0; i < form.operands; ++i) {
    text += fmt::format("{} {:#x} ({:a})", i > 0 ? "," : "", operands[i],
                        decode(form.format, operands[i]));
  }
  return text + (!form.packed ? "" : index % 2 == 0 ? " in the lower lane" : " in the upper lane");
}

void checkRounded(Case& test) {
  const RoundedForm& form = formOf(forms(), test.params());
  const Kernel kernel = test.kernel(kernelFor(form.instruction()));
  const std::vector<Operands> operands =
      testingOperands(form.operation, form.format, kOperandCount, test.random());
  std::vector<uint64_t> results = runTable(test, kernel, form, operands);
  // The ISA leaves a NaN's sign and payload open.
  for (uint64_t& result : results) {
    if (form.format.isNan(result)) result = form.format.nanCode();
  }
  test.expectEqual("results", results,
                   roundedResults(form.operation, form.format, form.rounding, operands),
                   [&](size_t index) { return describeOperands(form, operands[index], index); });
}

}  // namespace

GB10_PROBE(math, Rounded,
           {.about = "Arithmetic is correctly rounded on edge values and on random operands.",
            .source = isaSection("floating-point-instructions"),
            .feature =
                [](const Params& params) {
                  return fmt::format("arithmetic ({})", formOf(forms(), params).format.name);
                },
            .matrix = matrixOf(forms()),
            .build =
                [builds = std::array{buildOf(false), buildOf(true)}](const Params& params) {
                  return builds[formOf(forms(), params).format == kBf16];
                },
            .omittable = true,
            .run = checkRounded})

}  // namespace gb10
