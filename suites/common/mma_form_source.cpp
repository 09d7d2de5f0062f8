#include "suites/common/mma_form_source.h"

#include <fmt/core.h>

#include "fixtures/reference/mma/packing.h"
#include "fixtures/toolchain/forms.h"
#include "support/text.h"

namespace gb10::mma {
namespace {

/// The operands of an asm statement, numbered in the order in which they are bound.
class AsmOperands {
 public:
  /// Returns the operand as the statement's text spells it.
  std::string bind(std::string_view constraint, std::string_view expression) {
    (constraint.front() == '+' ? outputs_ : inputs_)
        .push_back(fmt::format("\"{}\"({})", constraint, expression));
    return fmt::format("%{}", outputs_.size() + inputs_.size() - 1);
  }

  std::string bindVector(std::string_view constraint, std::string_view array, int size) {
    std::vector<std::string> names;
    for (int i = 0; i < size; ++i)
      names.push_back(bind(constraint, fmt::format("{}[{}]", array, i)));
    return "{" + join(names, ", ") + "}";
  }

  std::string statement(std::string_view text) const {
    return fmt::format("asm volatile(\"{}\" : {} : {} : \"memory\")", text, join(outputs_, ", "),
                       join(inputs_, ", "));
  }

 private:
  std::vector<std::string> outputs_;
  std::vector<std::string> inputs_;
};

struct Registers {
  explicit Registers(const Instruction& instruction) : wide(instruction.accumulator == f64) {
    const PackedSizes words(instruction);
    const int wordsEach = wide ? 2 : 1;
    a = words.a / wordsEach;
    b = words.b / wordsEach;
    c = words.c / wordsEach;
  }

  bool wide;
  int a;
  int b;
  int c;
};

std::string statementOf(const Instruction& instruction, const Registers& registers) {
  const std::string constraint = registers.wide ? "l" : "r";
  AsmOperands operands;
  const std::string accumulator = operands.bindVector("+" + constraint, "operands.c", registers.c);
  std::vector<std::string> list = {accumulator};
  list.push_back(instruction.aIsShared
                     ? operands.bind("l", "uniforms.descriptorA")
                     : operands.bindVector(constraint, "operands.a", registers.a));
  if (instruction.isWarpgroup()) {
    list.push_back(operands.bind("l", "uniforms.descriptorB"));
  } else {
    list.push_back(operands.bindVector(constraint, "operands.b", registers.b));
    list.push_back(accumulator);
  }
  if (instruction.isSparse()) {
    list.push_back(operands.bind("r", "operands.metadata"));
    list.push_back(operands.bind("n", "kSparsity"));
  }
  if (instruction.scales > 0) {
    list.push_back(operands.bind("r", "operands.scaleA"));
    list.push_back("{" + operands.bind("h", "uniforms.byteA"));
    list.push_back(operands.bind("h", "uniforms.threadA") + "}");
    list.push_back(operands.bind("r", "operands.scaleB"));
    list.push_back("{" + operands.bind("h", "uniforms.byteB"));
    list.push_back(operands.bind("h", "uniforms.threadB") + "}");
  }
  const std::string text = instruction.ptx() + " " + join(list, ", ");
  if (!instruction.isWarpgroup()) return operands.statement(text + ";");

  // Add to D, negate neither matrix, and transpose neither: each where the types allow it.
  std::string flags = instruction.a.isInteger() ? ", 1" : ", 1, 1, 1";
  if (instruction.a.bits == 16) flags += instruction.aIsShared ? ", 0, 0" : ", 0";
  // One statement, so that the compiler cannot touch the registers while they are in flight.
  return operands.statement("wgmma.fence.sync.aligned; " + text + flags +
                            "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
}

}  // namespace

std::string formLike(const Instruction& instruction) {
  if (instruction.isWarpgroup()) return "wgmma.mma_async.f16";
  const bool isSparse = instruction.isSparse();
  if (instruction.a == e2m1Packed) return isSparse ? "mma.sp.mxf4" : "mma.sync.mxf4";
  if (!instruction.kind.empty()) return isSparse ? "mma.sp.f8f6f4" : "mma.sync.f8f6f4.e2m1";
  if (instruction.a == e4m3 || instruction.a == e5m2) {
    return isSparse ? "mma.sp.ordered_metadata.e4m3" : "mma.sync.e4m3";
  }
  if (instruction.a == f64) return instruction.m == 16 ? "mma.sync.f64" : "mma.sync.f64.m8n8k4";
  if (isSparse) return "mma.sp.f16";
  if (instruction.a.isInteger()) return instruction.m == 8 ? "mma.sync.s8.m8n8k16" : "mma.sync.s8";
  return instruction.a == f16 && instruction.k == 8 ? "mma.sync.f16.m16n8k8" : "mma.sync.f16";
}

std::string featureOf(const Instruction& instruction) {
  if (instruction.isWarpgroup()) return "wgmma";
  const std::string form = instruction.isSparse() ? "mma.sp " : "mma.sync ";
  if (!instruction.kind.empty()) return form + std::string(instruction.kind);
  if (instruction.a.isInteger()) return form + "integer";
  if (instruction.a == f64) return form + "f64";
  return form + (instruction.a.bits == 8 ? "FP8" : "f16, bf16, tf32");
}

std::string familyOf(const Instruction& instruction) {
  return featureOf(instruction) + " " + formNamed(formLike(instruction)).required.front().name();
}

std::string formSourceOf(const Instruction& instruction) {
  constexpr std::string_view kForm = R"(struct {} {{
  using Register = unsigned {};
  static constexpr int kRegistersOfA = {}, kRegistersOfB = {}, kRegistersOfC = {};
  static constexpr int kColumns = {}, kSparsitySelectors = {};
  template <int kSparsity, class Operands, class Uniforms>
  __device__ static void issue(Operands& operands, const Uniforms& uniforms) {{
    {};
  }}
}};
)";
  const Registers registers(instruction);
  return fmt::format(kForm, instruction.name(), registers.wide ? "long" : "int", registers.a,
                     registers.b, registers.c, instruction.n, sparsitySelectorCount(instruction),
                     statementOf(instruction, registers));
}

}  // namespace gb10::mma
