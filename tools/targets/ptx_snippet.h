#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/targets/ptx_opcode.h"

namespace gb10 {

/// A few PTX statements, out of the function that declared their operands.
class PtxSnippet {
 public:
  static constexpr size_t kMaxStatements = 128;

  /// Throws InputError if there are no statements, or too many.
  explicit PtxSnippet(std::string_view code);

  std::vector<PtxOpcode> opcodes() const;

  /// Ways to write it as kernelAround takes it, the likeliest first. Operands such as %0 and names
  /// that it does not declare are given types that may fit their instruction.
  std::vector<std::string> completions() const;
  /// Whether completions() had anything to choose.
  bool hasOpenOperands() const;

 private:
  struct Statement {
    /// Braces and labels.
    std::string lead;
    /// "@!p".
    std::string guard;
    /// Or a directive's first word. Empty after the last instruction of a block.
    std::string opcode;
    std::string operands;
  };

  void add(std::string_view text);
  bool isOpen(std::string_view atom) const;
  std::string filled(std::string_view operand, std::string_view guess) const;
  std::string completed(const Statement& statement, size_t choice) const;

  std::vector<Statement> statements_;
  std::vector<std::string> declared_;
};

/// Throws as PtxSnippet does.
inline std::vector<PtxOpcode> opcodesIn(std::string_view code) {
  return PtxSnippet(code).opcodes();
}

}  // namespace gb10
