#include <fmt/format.h>

#include "fixtures/probe/probe.h"
#include "suites/math/table.h"
#include "support/parallel.h"

namespace gb10 {
namespace {

constexpr size_t kOperandCount = size_t{1} << 17;

Build buildOf(bool bf16) {
  Build build{.name = bf16 ? "RoundedBf16" : "Rounded"};
  if (bf16) build.needs = {"add.bf16x2"};
  for (const RoundedForm& form : roundedForms()) {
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

std::vector<Operands> operandsFor(const RoundedForm& form, Random& seeds) {
  constexpr size_t kTasks = 32;
  std::vector<Operands> operands = testingOperands(form.operation, form.format, 0, seeds);
  const size_t edges = operands.size();
  operands.resize(kOperandCount);
  const auto startOf = [&](size_t task) {
    return operands.begin() +
           static_cast<ptrdiff_t>(edges + (kOperandCount - edges) * task / kTasks);
  };
  const std::vector<uint64_t> taskSeeds = seeds.bits<uint64_t>(kTasks);
  parallelFor(kTasks, [&](size_t task) {
    Random random(taskSeeds[task]);
    drawOperands(form.operation, form.format, {startOf(task), startOf(task + 1)}, random);
  });
  return operands;
}

void checkRounded(Case& test) {
  const RoundedForm& form = formOf(roundedForms(), test.params());
  const Kernel kernel = test.kernel(kernelFor(form.instruction()));
  const std::vector<Operands> operands = operandsFor(form, test.random());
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
                  return fmt::format("arithmetic ({})", formOf(roundedForms(), params).format.name);
                },
            .matrix = matrixOf(roundedForms()),
            .build =
                [builds = std::array{buildOf(false), buildOf(true)}](const Params& params) {
                  return builds[formOf(roundedForms(), params).format == kBf16];
                },
            .omittable = true,
            .run = checkRounded})

}  // namespace gb10
