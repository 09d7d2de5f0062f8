// The PTX of a user's kernel, and the edits of it that the controls run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/target.h"

namespace gb10::blame {

struct PtxStatement {
  /// "max.s32", or a directive such as ".reg".
  std::string name;
  /// With the result first. A directive's words are its first operand.
  std::vector<std::string> operands;
  bool isGuarded = false;
  /// It stands in braces of its own.
  bool isNested = false;
  /// Just after its semicolon.
  size_t end = 0;
};

class PtxSource {
 public:
  /// Drops comments and debug information, which name the user's folders.
  PtxSource(std::string_view text, const std::string& kernel);

  /// False if the text has no such kernel.
  explicit operator bool() const { return body_ != 0; }
  const std::string& text() const { return text_; }
  /// Of the kernel's own body.
  const std::vector<PtxStatement>& statements() const { return statements_; }

  /// Whether the kernel, or a function that it may call, computes with floats.
  bool usesFloats() const;
  /// Its quotients and roots are rounded as IEEE 754 says. An approximate one may rightly change
  /// with optimisation, which works out those of constants.
  PtxSource withExactRounding() const;
  /// Its warps start one after another, and leave each barrier so, which shows a missing barrier.
  std::string withDelayedWarps(bool lastGoesFirst) const;
  /// Its registers and local arrays start poisoned.
  std::string withPoisonedLocals() const;
  /// For another GPU than the one that it names.
  PtxSource retargeted(Target target, std::string_view version) const;

 private:
  void readStatements();

  std::string text_;
  std::string kernel_;
  /// Just after the brace that opens it.
  size_t body_ = 0;
  std::vector<PtxStatement> statements_;
};

}  // namespace gb10::blame
