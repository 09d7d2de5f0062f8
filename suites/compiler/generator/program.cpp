#include "suites/compiler/generator/program.h"

#include <algorithm>
#include <cstring>

namespace gb10::compiler {
namespace {

size_t alignedForVectors(size_t bytes) { return std::max<size_t>(16, (bytes + 15) / 16 * 16); }

}  // namespace

std::string_view Statement::name() const {
  if (row != nullptr) return row->name;
  return form == Form::kIf ? "if" : form == Form::kLoop ? "loop" : "break";
}

bool Program::uses(Space space) const {
  bool found = false;
  forEachStatement(statements, [&](const Statement& statement) {
    found |= statement.row != nullptr && statement.row->space == space;
  });
  return found;
}

std::vector<bool> Program::registersInUse() const {
  std::vector<bool> used(registers.size());
  for (const int output : outputs) used[output] = true;
  forEachStatement(statements, [&](const Statement& statement) {
    forEachRegister(statement, [&](int reg) { used[reg] = true; });
  });
  return used;
}

Layout::Layout(const Program& program) {
  std::ranges::copy_if(kSpaces, std::back_inserter(spaces),
                       [&](Space space) { return program.uses(space); });
  inputBytes = alignedForVectors(inputOffset(program.registers.size()));
  outputBytes = alignedForVectors(outputOffset(program.outputs.size()));
}

Program withoutConstants(Program program) {
  forEachStatement(program.statements, [&](Statement& statement) {
    for (size_t index = 0; index < statement.operands.size(); ++index) {
      Operand& operand = statement.operands[index];
      if (!operand.isImmediate()) continue;
      operand.reg = static_cast<int>(program.registers.size());
      program.registers.push_back({.kind = statement.kindOfOperand(index),
                                   .inputs = std::vector(program.threads, operand.immediate)});
    }
  });
  return program;
}

Bytes inputsOf(const Program& program) {
  const Layout layout(program);
  Bytes records(program.threads * layout.inputBytes);
  for (size_t thread = 0; thread < program.threads; ++thread) {
    uint8_t* const record = &records[thread * layout.inputBytes];
    std::memcpy(record, &program.scratch[thread * kScratchBytes], kScratchBytes);
    for (size_t reg = 0; reg < program.registers.size(); ++reg) {
      std::memcpy(record + Layout::inputOffset(reg), &program.registers[reg].inputs[thread], 8);
    }
  }
  return records;
}

}  // namespace gb10::compiler
