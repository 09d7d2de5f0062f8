#include "suites/common/mma_opcodes.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

namespace gb10::mma {
namespace {

/// ".E4M3".
std::string modifierOf(const Type& type) {
  std::string text = "." + std::string(type.name);
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

char unitOf(const Instruction& instruction) {
  if (instruction.a.isInteger()) return 'I';
  if (instruction.a == f64) return 'D';
  return instruction.a.bits == 4 ? 'O' : instruction.a.bits == 8 ? 'Q' : 'H';
}

std::string typesOf(const Instruction& instruction) {
  const std::string operands = modifierOf(instruction.a) + modifierOf(instruction.b);
  if (instruction.a.isInteger()) return operands + (instruction.saturates ? ".SAT" : "");
  if (instruction.a == f64) {
    if (instruction.rounding == Rounding::TowardZero) return ".RZ";
    if (instruction.rounding == Rounding::Down) return ".RM";
    return instruction.rounding == Rounding::Up ? ".RP" : "";
  }
  const std::string result = modifierOf(instruction.accumulator);
  if (instruction.a == f16) return result;
  if (instruction.a.bits > 8) return result + modifierOf(instruction.a);
  if (instruction.scales == 0) return result + operands;
  return result + operands + (instruction.scale == ue8m0 ? ".E8" : ".UE4M3.4X");
}

/// The space at the end keeps it from matching an opcode with more modifiers.
std::string spell(const Instruction& instruction) {
  const std::string_view times = instruction.isWarpgroup() || instruction.a == f64 ? "x" : "";
  return fmt::format("{}{}MMA{}{}.{}{}{}{}{}{} ", unitOf(instruction),
                     instruction.isWarpgroup() ? "G" : "", instruction.scales > 0 ? ".SF" : "",
                     instruction.isSparse() ? ".SP" : "", instruction.m, times, instruction.n,
                     times, instruction.k, typesOf(instruction));
}

/// Neither GPU has 4-bit integers: the assembler widens them.
Instruction withoutInt4(Instruction instruction) {
  if (instruction.a != s4) return instruction;
  instruction.a = s8;
  instruction.b = u8;
  instruction.k /= 2;
  return instruction;
}

Instruction onHopper(Instruction instruction) {
  if (!instruction.isWarpgroup() && (instruction.a == e4m3 || instruction.a == e5m2)) {
    instruction.a = instruction.b = f16;
    instruction.k /= 2;
  }
  return withoutInt4(instruction);
}

Instruction onGb10(Instruction instruction) {
  if (instruction.a == f64) {
    instruction.m = 8;
    instruction.k = 4;
  } else {
    instruction.m = 16;
  }
  return withoutInt4(instruction);
}

}  // namespace

std::vector<Opcode> opcodesOf(const Instruction& instruction) {
  std::vector<Opcode> opcodes;
  if (instruction.kind.empty()) opcodes.emplace_back(spell(onHopper(instruction)), "sm_90a");
  if (!instruction.isWarpgroup()) opcodes.emplace_back(spell(onGb10(instruction)), "sm_121a");
  return opcodes;
}

}  // namespace gb10::mma
