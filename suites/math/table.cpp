#include "suites/math/table.h"

#include <fmt/format.h>

namespace gb10 {
namespace {

template <class Code>
std::vector<uint64_t> runAs(Case& test, const Kernel& kernel, const TableForm& form,
                            const std::vector<Operands>& operands) {
  constexpr unsigned kBlock = 256;
  std::vector<Argument> arguments;
  for (size_t position = 0; position < Operands{}.size(); ++position) {
    std::vector<Code> column;
    column.reserve(operands.size());
    for (const Operands& row : operands) column.push_back(static_cast<Code>(row[position]));
    arguments.emplace_back(test.input(column));
  }
  const Buffer results = test.output<Code>(operands.size());
  arguments.emplace_back(results);
  const auto threads = static_cast<unsigned>(operands.size() / (form.packed ? 2 : 1));
  test.launch(kernel, {.grid = threads / kBlock, .block = kBlock}, arguments);
  const std::vector<Code> codes = test.read(results);
  return {codes.begin(), codes.end()};
}

}  // namespace

std::string kernelFor(std::string_view instruction) { return 'k' + idPart(instruction); }

void addKernel(Build& build, const TableForm& form) {
  const int bits = form.format.bits() * (form.packed ? 2 : 1);
  const char constraint = bits == 64 ? 'l' : bits == 32 ? 'r' : 'h';
  std::string ptx = form.instruction() + " %0";
  for (int operand = 1; operand <= form.operands; ++operand) ptx += fmt::format(", %{}", operand);

  const std::string kernel = kernelFor(form.instruction());
  build.file = "math/math_table.cu";
  // The line break at the end of the prelude is continued.
  if (build.prelude.empty()) build.prelude = "#define FORMS\n";
  build.prelude.insert(
      build.prelude.size() - 1,
      fmt::format(" \\\n  TABLE({}, uint{}_t, \"{}\", \"{};\")", kernel, bits, constraint, ptx));
  build.opcodes.emplace_back(form.opcode, "", kernel);
}

std::vector<uint64_t> runTable(Case& test, const Kernel& kernel, const TableForm& form,
                               const std::vector<Operands>& operands) {
  if (form.format == kF64) return runAs<uint64_t>(test, kernel, form, operands);
  if (form.format == kF32) return runAs<uint32_t>(test, kernel, form, operands);
  return runAs<uint16_t>(test, kernel, form, operands);
}

}  // namespace gb10
