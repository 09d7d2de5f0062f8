#include <fmt/format.h>

#include "suites/compiler/generator/source_text.h"
#include "support/files.h"
#include "support/text_file.h"

namespace gb10::compiler {
namespace {

using Form = Statement::Form;

std::string typeOf(Kind kind) {
  if (kind == Kind::kPredicate) return "bool";
  if (kind == Kind::kF32) return "float";
  return kind == Kind::kF64 ? "double" : fmt::format("u{}", bitsOf(kind));
}

/// As it lies in a record.
std::string storedTypeOf(Kind kind) { return typeOf(kind == Kind::kPredicate ? Kind::k32 : kind); }

class CudaWriter {
 public:
  CudaWriter(const Program& program, std::string& text)
      : program_(program), layout_(program), text_(text) {}

  void write(const std::string& kernel) {
    const std::string cap =
        program_.registerCap > 0 ? fmt::format(" __maxnreg__({})", program_.registerCap) : "";
    text_ += fmt::format("\nextern \"C\" __global__ void{} {}(const u8* first, u8* records) {{\n",
                         cap, kernel);
    prologue();
    line("// The program.");
    block(program_.statements);
    line("// Its outputs.");
    for (size_t index = 0; index < layout_.spaces.size(); ++index) {
      if (layout_.spaces[index] == Space::kGlobal) continue;
      line("copyScratch(global_scratch + {}, {}_scratch);", index * kScratchBytes,
           nameOf(layout_.spaces[index]));
    }
    for (size_t index = 0; index < program_.outputs.size(); ++index) {
      const int reg = program_.outputs[index];
      line("store<{}>(global_scratch + {}, {});", storedTypeOf(program_.registers[reg].kind),
           layout_.outputOffset(index), name(reg));
    }
    text_ += "}\n";
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ +=
        std::string(2 * depth_, ' ') + fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  std::string name(int reg) const { return registerName(program_, reg); }

  void prologue() {
    line("const u32 thread = blockIdx.x * {} + threadIdx.x;", kLanes);
    line("const u8* const in = first + thread * {};", layout_.inputBytes);
    line("u8* const global_scratch = records + thread * {};", layout_.outputBytes);
    if (program_.uses(Space::kShared)) {
      line("__shared__ __align__(16) u8 of_block[{}];", kLanes * kScratchBytes);
      line("u8* const shared_scratch = of_block + threadIdx.x * {};", kScratchBytes);
    }
    if (program_.uses(Space::kLocal)) line("alignas(16) u8 local_scratch[{}];", kScratchBytes);
    for (const Space space : layout_.spaces) line("copyScratch({}_scratch, in);", nameOf(space));
    const std::vector<bool> used = program_.registersInUse();
    for (int reg = 0; reg < std::ssize(used); ++reg) {
      const Register& declared = program_.registers[reg];
      if (!used[reg]) continue;
      line("{} {} = load<{}>({} + {});", typeOf(declared.kind), name(reg),
           storedTypeOf(declared.kind), declared.isUniform ? "first" : "in",
           Layout::inputOffset(reg));
    }
  }

  std::vector<std::string> operandsOf(const Statement& statement) const {
    std::vector<std::string> texts;
    for (const Operand& operand : statement.operands) {
      const Kind kind = statement.kindOfOperand(texts.size());
      const std::string maker = kind == Kind::kF32   ? "__uint_as_float"
                                : kind == Kind::kF64 ? "__longlong_as_double"
                                                     : typeOf(kind);
      texts.push_back(operand.isImmediate() ? fmt::format("{}({:#x}U)", maker, operand.immediate)
                                            : name(operand.reg));
    }
    return texts;
  }

  std::string guardOf(const Statement& statement) const {
    if (statement.guard == kNoRegister) return "";
    return fmt::format("if ({}{}) ", statement.isGuardNegated ? "!" : "", name(statement.guard));
  }

  void nested(const std::vector<Statement>& statements) {
    ++depth_;
    block(statements);
    --depth_;
  }

  void block(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      const std::vector<std::string> operands = operandsOf(statement);
      if (statement.form == Form::kBreak) {
        line("{}break;", guardOf(statement));
      } else if (statement.form == Form::kIf) {
        line("{}{{", guardOf(statement));
        nested(statement.body);
        if (!statement.otherwise.empty()) line("}} else {{");
        nested(statement.otherwise);
        line("}}");
      } else if (statement.form == Form::kLoop) {
        line("for (u32 round = 0, count = {} & {}; round < count; ++round) {{", operands[0],
             kLoopCountMask);
        line("  {} = round;", name(statement.result));
        nested(statement.body);
        line("}}");
      } else if (statement.result == kNoRegister) {
        line("{}{};", guardOf(statement), filledIn(statement.row->cuda, operands));
      } else {
        line("{}{} = {}({});", guardOf(statement), name(statement.result),
             typeOf(statement.row->result()), filledIn(statement.row->cuda, operands));
      }
    }
  }

  const Program& program_;
  const Layout layout_;
  std::string& text_;
  size_t depth_ = 1;
};

}  // namespace

std::string cudaModule(std::span<const Program> programs) {
  static const std::string prelude =
      readTextFile(dataFolder() / "kernels/compiler/compiler_prelude.cuh");
  std::string text = prelude;
  for (size_t index = 0; index < programs.size(); ++index)
    CudaWriter(programs[index], text).write(kernelName(index));
  return text;
}

}  // namespace gb10::compiler
