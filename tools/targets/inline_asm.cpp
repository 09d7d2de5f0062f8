#include "tools/targets/inline_asm.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "support/error.h"
#include "support/text.h"
#include "tools/targets/ptx_opcode.h"

namespace gb10 {
namespace {

constexpr std::pair<std::string_view, std::string_view> kRegisterOfConstraint[] = {
    {"h", "%rs"}, {"r", "%r"}, {"l", "%rd"}, {"f", "%f"}, {"d", "%fd"}, {"q", "%q"}};

/// A name, a number, a string literal with its quotes, or one other character.
using Token = std::string_view;

size_t tokenLength(std::string_view text) {
  if (text.starts_with("R\"(")) return std::min(text.find(")\"", 3), text.size() - 2) + 2;
  size_t length = 1;
  if (text.front() == '"') {
    while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  if (!isNameCharacter(text.front())) return 1;
  while (length < text.size() && isNameCharacter(text[length])) ++length;
  return length;
}

std::vector<Token> tokensOf(std::string_view text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    const Token token = text.substr(0, tokenLength(text));
    text.remove_prefix(token.size());
    // A backslash continues a macro's line.
    if (!trimmed(token).empty() && token != "\\") tokens.push_back(token);
  }
  return tokens;
}

bool isLiteral(Token token) { return token.starts_with('"') || token.starts_with("R\"("); }
bool isAsmKeyword(Token token) { return token == "asm" || token == "__asm" || token == "__asm__"; }

std::string valueOf(Token literal) {
  const bool isRaw = literal.front() == 'R';
  if (literal.size() < (isRaw ? 5U : 2U) || !literal.ends_with('"')) {
    throw InputError(fmt::format("the string {} has no closing quote", shortened(literal, 40)));
  }
  if (isRaw) return std::string(literal.substr(3, literal.size() - 5));
  std::string value;
  for (size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] != '\\') {
      value += literal[at];
    } else if (const char escaped = literal[++at]; escaped != '\n') {
      value += escaped == 'n' ? '\n' : escaped == 't' || escaped == 'r' ? ' ' : escaped;
    }
  }
  return value;
}

/// What stands for operand `index`, which is written as "constraint"(expression).
std::string operandFor(std::string constraint, const std::string& expression, size_t index) {
  std::erase_if(constraint, [](char letter) { return contains("=+&", {&letter, 1}); });
  for (const auto& [letter, prefix] : kRegisterOfConstraint) {
    if (constraint == letter) return fmt::format("{}{}", prefix, index);
  }
  if (constraint == "n" || constraint == "N") {
    const bool isNumber =
        !expression.empty() && expression.find_first_not_of("-0123456789") == std::string::npos;
    return isNumber ? expression : fmt::format("{}{}", kConstantMark, index);
  }
  if (constraint == "C") {
    throw InputError(fmt::format(
        "operand %{} is text from the program (\"C\"); write that text in its place", index));
  }
  // A digit ties it to another operand.
  if (constraint.find_first_not_of("0123456789") == std::string::npos) {
    return fmt::format("%{}", index);
  }
  throw InputError(
      fmt::format("operand %{} has the constraint \"{}\", which is none of h, r, l, "
                  "q, f, d and n",
                  index, shortened(constraint, 20)));
}

/// The outputs and inputs, from the first colon on.
std::vector<std::string> operandsIn(const std::vector<Token>& tokens, size_t at) {
  std::vector<std::string> operands;
  for (; at + 1 < tokens.size() && tokens[at] != ")"; ++at) {
    if (tokens[at] == "#") {
      throw InputError("the asm statement has a preprocessor line; keep one branch of it");
    }
    if (!isLiteral(tokens[at]) || tokens[at + 1] != "(") continue;
    const std::string constraint = valueOf(tokens[at++]);
    std::string expression;
    for (int depth = 1; at + 1 < tokens.size();) {
      const Token token = tokens[++at];
      depth += token == "(" ? 1 : token == ")" ? -1 : 0;
      if (depth == 0) break;
      expression += token;
    }
    operands.push_back(operandFor(constraint, expression, operands.size()));
  }
  return operands;
}

std::string substituted(std::string_view code, const std::vector<std::string>& operands) {
  std::string text;
  for (size_t mark; (mark = code.find('%')) != std::string_view::npos;) {
    text += code.substr(0, mark);
    code.remove_prefix(mark + 1);
    const std::string_view digits = code.substr(0, code.find_first_not_of("0123456789"));
    const size_t index = smallNumberAt(digits);
    if (!digits.empty() && index < operands.size()) {
      text += operands[index];
      code.remove_prefix(digits.size());
    } else if (code.starts_with('=')) {
      text += '0';
      code.remove_prefix(1);
    } else {
      text += '%';
      if (code.starts_with('%')) code.remove_prefix(1);
    }
  }
  return text += code;
}

}  // namespace

std::string withoutComments(std::string_view source) {
  std::string text;
  while (!source.empty()) {
    size_t length = 0;
    if (source.starts_with("//")) {
      length = std::min(source.find('\n'), source.size());
      text += ' ';
    } else if (source.starts_with("/*")) {
      length = std::min(source.find("*/", 2), source.size() - 2) + 2;
      text += ' ';
    } else {
      length = tokenLength(source);
      text += source.substr(0, length);
    }
    source.remove_prefix(length);
  }
  return text;
}

std::optional<std::string> ptxOfInlineAsm(std::string_view source) {
  const std::string code = withoutComments(source);
  const std::vector<Token> tokens = tokensOf(code);
  const auto statements = std::ranges::count_if(tokens, isAsmKeyword);
  if (statements > 1) {
    throw InputError(fmt::format("this has {} asm statements; give one at a time", statements));
  }
  size_t at = 0;
  if (statements == 1) {
    at = std::find(std::ranges::find_if(tokens, isAsmKeyword), tokens.end(), "(") - tokens.begin() +
         1;
  } else if (tokens.empty() || !isLiteral(tokens.front())) {
    return std::nullopt;
  }

  std::string ptx;
  for (; at < tokens.size() && isLiteral(tokens[at]); ++at) ptx += valueOf(tokens[at]);
  if (at < tokens.size() && tokens[at] == "#") {
    throw InputError("the asm statement has a preprocessor line; keep one branch of it");
  }
  if (at < tokens.size() && tokens[at] != ":" && tokens[at] != ")") {
    throw InputError(fmt::format(
        "the asm statement has '{}' among its strings; if that is a macro, write its text instead",
        shortened(tokens[at], 40)));
  }
  if (trimmed(ptx).empty()) throw InputError("the asm statement has no PTX");
  return substituted(ptx, operandsIn(tokens, at));
}

}  // namespace gb10
