#include <fmt/format.h>

#include "fixtures/toolchain/ptx_version.h"
#include "suites/compiler/generator/source_text.h"
#include "support/text.h"

namespace gb10::compiler {
namespace {

using Form = Statement::Form;

std::string typeOf(Kind kind) {
  if (kind == Kind::kPredicate) return "pred";
  return fmt::format("{}{}", kind == Kind::kF32 || kind == Kind::kF64 ? 'f' : 'b', bitsOf(kind));
}

/// Where the ISA asks for a register, or one may be wider than the instruction's type.
bool needsRegister(const Row& row, size_t operand) {
  if (row.topic == Topic::kMemory) return operand > 0;
  return row.topic == Topic::kResize || row.topic == Topic::kFloatConversion ||
         row.topic == Topic::kWarp || row.name.starts_with("cvt") || row.name.ends_with("x2");
}

class PtxWriter {
 public:
  PtxWriter(const Program& program, std::string& text)
      : program_(program), layout_(program), text_(text) {}

  void write(const std::string& kernel) {
    text_ += fmt::format("\n.visible .entry {}(.param .u64 in, .param .u64 out)", kernel);
    if (program_.registerCap > 0) text_ += fmt::format(" .maxnreg {}", program_.registerCap);
    text_ += "\n{\n";
    prologue();
    text_ += "  // The program.\n";
    block(program_.statements, 0);
    text_ += "  // Its outputs.\n";
    epilogue();
    text_ += "  ret;\n}\n";
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += "  ";
    // With fmt::format_to, GCC 13 warns falsely inside fmt 9.
    text_ += fmt::format(format, std::forward<Values>(values)...);
    text_ += ";\n";
  }

  std::string name(int reg) const { return '%' + registerName(program_, reg); }

  void copyScratch(std::string_view toSpace, const std::string& to, std::string_view fromSpace,
                   const std::string& from) {
    for (size_t offset = 0; offset < kScratchBytes; offset += 16) {
      line("ld.{}.v4.u32 {{%t0, %t1, %t2, %t3}}, [{} + {}]", fromSpace, from, offset);
      line("st.{}.v4.u32 [{} + {}], {{%t0, %t1, %t2, %t3}}", toSpace, to, offset);
    }
  }

  void prologue() {
    line(
        ".reg .b64 %first, %in, %global, %local, %td; .reg .b32 %thread, %shared, %t<4>; .reg .b16 "
        "%th<4>; .reg .pred %tp");
    line("ld.param.u64 %first, [in]; cvta.to.global.u64 %first, %first");
    line("ld.param.u64 %global, [out]; cvta.to.global.u64 %global, %global");
    line("mov.u32 %t0, %ctaid.x; mov.u32 %t1, %tid.x; mad.lo.u32 %thread, %t0, {}, %t1", kLanes);
    line("mad.wide.u32 %in, %thread, {}, %first; mad.wide.u32 %global, %thread, {}, %global",
         layout_.inputBytes, layout_.outputBytes);
    if (program_.uses(Space::kShared)) {
      line(
          ".shared .align 16 .b8 of_block[{}]; mov.u32 %shared, of_block; mad.lo.u32 %shared, %t1, "
          "{}, %shared",
          kLanes * kScratchBytes, kScratchBytes);
    }
    if (program_.uses(Space::kLocal))
      line(".local .align 16 .b8 of_thread[{}]; mov.u64 %local, of_thread", kScratchBytes);
    for (const Space space : layout_.spaces)
      copyScratch(nameOf(space), fmt::format("%{}", nameOf(space)), "global", "%in");
    const std::vector<bool> used = program_.registersInUse();
    for (int reg = 0; reg < std::ssize(used); ++reg) {
      if (!used[reg]) continue;
      const Kind kind = program_.registers[reg].kind;
      const std::string place =
          fmt::format("[{} + {}]", program_.registers[reg].isUniform ? "%first" : "%in",
                      Layout::inputOffset(reg));
      if (kind == Kind::kPredicate) {
        line(".reg .pred {0}; ld.global.b32 %t0, {1}; setp.ne.u32 {0}, %t0, 0", name(reg), place);
      } else {
        line(".reg .{0} {1}; ld.global.{0} {1}, {2}", typeOf(kind), name(reg), place);
      }
    }
  }

  void epilogue() {
    for (size_t index = 0; index < layout_.spaces.size(); ++index) {
      // The global scratch memory is the record's own start.
      if (layout_.spaces[index] == Space::kGlobal) continue;
      const std::string_view space = nameOf(layout_.spaces[index]);
      line("add.u64 %td, %global, {}", index * kScratchBytes);
      copyScratch("global", "%td", space, fmt::format("%{}", space));
    }
    for (size_t index = 0; index < program_.outputs.size(); ++index) {
      const int reg = program_.outputs[index];
      if (const Kind kind = program_.registers[reg].kind; kind == Kind::kPredicate) {
        line("selp.b32 %t0, 1, 0, {}; st.global.b32 [%global + {}], %t0", name(reg),
             layout_.outputOffset(index));
      } else {
        line("st.global.{} [%global + {}], {}", typeOf(kind), layout_.outputOffset(index),
             name(reg));
      }
    }
  }

  std::string operandOf(const Statement& statement, size_t index) {
    const Operand& operand = statement.operands[index];
    if (!operand.isImmediate()) return name(operand.reg);
    const Kind kind = statement.kindOfOperand(index);
    std::string literal = kind == Kind::kF32   ? fmt::format("0f{:08X}", operand.immediate)
                          : kind == Kind::kF64 ? fmt::format("0d{:016X}", operand.immediate)
                                               : fmt::format("{:#x}", operand.immediate);
    if (statement.row == nullptr || !needsRegister(*statement.row, index)) return literal;
    std::string holder = fmt::format("%k{}", ++constants_);
    line(".reg .{0} {1}; mov.{0} {1}, {2}", typeOf(kind), holder, literal);
    return holder;
  }

  std::string guardOf(const Statement& statement, bool inverted = false) const {
    if (statement.guard == kNoRegister) return "";
    return fmt::format("@{}{} ", statement.isGuardNegated != inverted ? "!" : "",
                       name(statement.guard));
  }

  void instruction(const Statement& statement) {
    std::vector<std::string> operands;
    for (size_t index = 0; index < statement.operands.size(); ++index)
      operands.push_back(operandOf(statement, index));
    const std::string text =
        filledIn(statement.row->ptx, operands,
                 statement.result == kNoRegister ? "" : name(statement.result));
    // Only the last part has an effect. An address is thus sound even if the guard is miscompiled.
    const std::vector<std::string> parts = split(text, ';');
    for (const std::string& part : parts)
      line("{}{}", &part == &parts.back() ? guardOf(statement) : "", trimmed(part));
  }

  void branch(const Statement& statement, int enclosingLoop) {
    const int label = ++labels_;
    line("{}bra else{}", guardOf(statement, /*inverted=*/true), label);
    block(statement.body, enclosingLoop);
    if (!statement.otherwise.empty()) line("bra end{}", label);
    text_ += fmt::format("else{}:\n", label);
    block(statement.otherwise, enclosingLoop);
    if (!statement.otherwise.empty()) text_ += fmt::format("end{}:\n", label);
  }

  void loop(const Statement& statement) {
    const int label = ++labels_;
    line(".reg .b32 %round{0}, %count{0}; mov.u32 %round{0}, 0; and.b32 %count{0}, {1}, {2}", label,
         operandOf(statement, 0), kLoopCountMask);
    text_ += fmt::format("loop{}:\n", label);
    line("setp.ge.u32 %tp, %round{0}, %count{0}; @%tp bra end{0}; mov.b32 {1}, %round{0}", label,
         name(statement.result));
    block(statement.body, label);
    line("add.u32 %round{0}, %round{0}, 1; bra loop{0}", label);
    text_ += fmt::format("end{}:\n", label);
  }

  void block(const std::vector<Statement>& statements, int enclosingLoop) {
    for (const Statement& statement : statements) {
      switch (statement.form) {
        case Form::kInstruction: instruction(statement); break;
        case Form::kIf: branch(statement, enclosingLoop); break;
        case Form::kLoop: loop(statement); break;
        case Form::kBreak: line("{}bra end{}", guardOf(statement), enclosingLoop);
      }
    }
  }

  const Program& program_;
  const Layout layout_;
  std::string& text_;
  int labels_ = 0;
  int constants_ = 0;
};

}  // namespace

std::string kernelName(size_t index) { return fmt::format("k{}", index); }

std::string registerName(const Program& program, int reg) {
  return fmt::format("{}{}", static_cast<char>(program.registers[reg].kind), reg);
}

std::string ptxModule(std::span<const Program> programs, Target target) {
  // The oldest version with every row, so that an older assembler can be tested too.
  constexpr PtxVersion kNeeded{8, 0};
  std::string text = ptxHeader(
      std::max(kNeeded, PtxVersion::introducing(target).value_or(PtxVersion{9, 0})), target);
  for (size_t index = 0; index < programs.size(); ++index)
    PtxWriter(programs[index], text).write(kernelName(index));
  return text;
}

}  // namespace gb10::compiler
