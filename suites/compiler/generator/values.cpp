#include "suites/compiler/generator/values.h"

#include <algorithm>

namespace gb10::compiler {
Register drawRegister(Kind kind, unsigned threads, Random& random) {
  Register reg{.kind = kind};
  for (unsigned thread = 0; thread < threads; ++thread)
    reg.inputs.push_back(drawValue(kind, random));
  return reg;
}

Program programOfRow(const Row& row, Random& random) {
  constexpr size_t kDrawn = 256;
  size_t combinations = 1;
  for (size_t index = 0; index < std::min<size_t>(2, row.operandCount()); ++index)
    combinations *= edgeValues(row.operand(index)).size();
  // A carry or a field needs all of three or four operands to suit it.
  const auto threads =
      static_cast<unsigned>((combinations / kLanes + 1) * kLanes + kDrawn * row.operandCount());
  Program program{.threads = threads, .scratch = Bytes(threads * kScratchBytes)};
  if (row.space) program.scratch = random.bits<uint8_t>(program.scratch.size());
  Statement statement{.row = &row};
  // The first two operands meet in every pair of edges. A third and a fourth are drawn.
  size_t period = 1;
  for (size_t index = 0; index < row.operandCount(); ++index) {
    Register reg = drawRegister(row.operand(index), threads, random);
    const std::vector<uint64_t>& edges = edgeValues(reg.kind);
    for (size_t thread = 0; index < 2 && thread < combinations; ++thread)
      reg.inputs[thread] = edges[thread / period % edges.size()];
    // A vote needs whole warps that agree.
    for (size_t thread = 0; row.topic == Topic::kWarp && thread < 2 * size_t{kLanes}; ++thread)
      reg.inputs[threads - 1 - thread] = edges[thread / kLanes];
    period *= edges.size();
    statement.operands.push_back({static_cast<int>(index)});
    program.registers.push_back(std::move(reg));
  }
  if (row.result() != Kind::kNone) {
    statement.result = static_cast<int>(program.registers.size());
    program.outputs = {statement.result};
    program.registers.push_back(drawRegister(row.result(), threads, random));
  }
  program.statements = {statement};
  return program;
}

}  // namespace gb10::compiler
