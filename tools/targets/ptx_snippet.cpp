#include "tools/targets/ptx_snippet.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/error.h"
#include "support/lists.h"
#include "support/text.h"
#include "tools/targets/inline_asm.h"
#include "tools/targets/operand_guesses.h"

namespace gb10 {
namespace {

constexpr size_t kMaxCompletions = 4;

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view withoutLastDigits(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

/// The registers, names and numbers in a text, as views of it.
std::vector<std::string_view> atomsOf(std::string_view text) {
  const auto belongs = [](char letter) {
    return isNameCharacter(letter) || letter == '%' || letter == '.' || letter == kConstantMark;
  };
  std::vector<std::string_view> atoms;
  for (size_t start = 0; start < text.size(); ++start) {
    size_t end = start;
    while (end < text.size() && belongs(text[end])) ++end;
    if (end > start) atoms.push_back(text.substr(start, end - start));
    start = end;
  }
  return atoms;
}

/// Split at the commas that are outside brackets and braces.
std::vector<std::string_view> operandsOf(std::string_view text) {
  std::vector<std::string_view> operands;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (text[at] != ',' || depth != 0) continue;
    operands.push_back(trimmed(text.substr(start, at - start)));
    start = at + 1;
  }
  if (!text.empty()) operands.push_back(trimmed(text.substr(start)));
  return operands;
}

/// How unlike two operand lists are in their length, addresses and vectors.
size_t distance(std::string_view left, std::string_view right) {
  const std::vector<std::string_view> ours = operandsOf(left);
  const std::vector<std::string_view> theirs = operandsOf(right);
  const size_t shared = std::min(ours.size(), theirs.size());
  size_t sum = 4 * (std::max(ours.size(), theirs.size()) - shared);
  for (size_t i = 0; i < shared; ++i) {
    for (const char* sign : {"[", "{", "|"})
      sum += contains(ours[i], sign) != contains(theirs[i], sign);
  }
  return sum;
}

std::string withSingleSpaces(std::string_view code) {
  std::string text(code);
  std::ranges::replace_if(
      text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return join(split(text, ' '), " ");
}

}  // namespace

PtxSnippet::PtxSnippet(std::string_view code) {
  const std::vector<std::string> pieces = split(withSingleSpaces(withoutComments(code)), ';');
  if (pieces.size() > kMaxStatements) {
    throw InputError(
        fmt::format("this has {} statements; the limit is {}", pieces.size(), kMaxStatements));
  }
  for (const std::string& piece : pieces) add(trimmed(piece));
  if (std::ranges::all_of(statements_, &std::string::empty, &Statement::opcode)) {
    throw InputError("there is no PTX statement in this");
  }
}

void PtxSnippet::add(std::string_view text) {
  if (text.empty()) return;
  Statement& statement = statements_.emplace_back();
  const auto take = [&](size_t length) {
    const std::string taken(text.substr(0, length));
    text = trimmed(text.substr(taken.size()));
    return taken;
  };
  while (!text.empty()) {
    const size_t name = std::ranges::find_if_not(text, isNameCharacter) - text.begin();
    const bool isLabel = name > 0 && text.substr(name).starts_with(':');
    if (!isLabel && text.front() != '{' && text.front() != '}') break;
    if (isLabel) declared_.emplace_back(text.substr(0, name));
    statement.lead += take(name + 1) + ' ';
  }
  if (text.starts_with('@')) statement.guard = take(text.find(' '));
  statement.opcode = take(text.find_first_of(" {[%"));
  statement.operands = text;
  if (statement.opcode.starts_with('.')) {
    for (const std::string_view atom : atomsOf(text)) declared_.emplace_back(atom);
  }
}

std::vector<PtxOpcode> PtxSnippet::opcodes() const {
  std::vector<PtxOpcode> list;
  for (const Statement& statement : statements_) {
    if (!statement.opcode.empty() && !statement.opcode.starts_with('.')) {
      list.emplace_back(statement.opcode);
    }
  }
  return list;
}

bool PtxSnippet::isOpen(std::string_view atom) const {
  if (atom.front() == kConstantMark) return true;
  if (atom.front() == '%') return atom.size() > 1 && isDigit(atom[1]);
  if (isDigit(atom.front()) || atom.front() == '.' || atom == "_" || atom == "WARP_SZ")
    return false;
  // v.x is part of v, and t<4> declares t0 to t3.
  const std::string_view name = atom.substr(0, atom.find('.'));
  return std::ranges::none_of(declared_, [&](const std::string& known) {
    return known == name || known == withoutLastDigits(name);
  });
}

bool PtxSnippet::hasOpenOperands() const {
  return std::ranges::any_of(statements_, [&](const Statement& statement) {
    const std::string text = statement.guard + ' ' + statement.operands;
    return !statement.opcode.starts_with('.') &&
           std::ranges::any_of(atomsOf(text), [&](std::string_view atom) { return isOpen(atom); });
  });
}

/// Each open atom of the operand takes the kind of the guess's atom in the same place.
std::string PtxSnippet::filled(std::string_view operand, std::string_view guess) const {
  const std::vector<std::string_view> models = atomsOf(guess);
  std::string text;
  size_t copied = 0;
  size_t place = 0;
  for (const std::string_view atom : atomsOf(operand)) {
    const size_t start = atom.data() - operand.data();
    const bool isOffset = trimmed(operand.substr(0, start)).ends_with('+');
    const std::string_view model =
        models.empty() || models[0] == "_" ? "%r0" : models[std::min(place, models.size() - 1)];
    place += isOffset ? 0 : 1;
    if (!isOpen(atom)) continue;
    text += operand.substr(copied, start - copied);
    copied = start + atom.size();
    if (isOffset) {
      text += '0';
    } else if (model.front() != '%') {
      text += model;
    } else if (atom.front() == kConstantMark) {
      text += '1';
    } else {
      const unsigned number = smallNumberAt(atom.substr(withoutLastDigits(atom).size()));
      text += fmt::format("{}{}", model.substr(0, 2), number);
    }
  }
  return text += operand.substr(copied);
}

std::string PtxSnippet::completed(const Statement& statement, size_t choice) const {
  if (statement.opcode.empty() && statement.operands.empty()) {
    return std::string(trimmed(statement.lead + statement.guard));
  }
  std::string operands = statement.operands;
  if (!statement.opcode.starts_with('.') && !PtxOpcode(statement.opcode).is("bra")) {
    std::vector<std::string> guesses = operandGuesses(PtxOpcode(statement.opcode));
    std::ranges::stable_sort(
        guesses, {}, [&](const std::string& guess) { return distance(guess, statement.operands); });
    const std::vector<std::string_view> models = operandsOf(guesses[choice % guesses.size()]);
    std::vector<std::string> list;
    for (const std::string_view operand : operandsOf(statement.operands)) {
      list.push_back(filled(operand, list.size() < models.size() ? models[list.size()] : ""));
    }
    operands = join(list, ", ");
  }
  const std::string guard = statement.guard.empty() ? "" : filled(statement.guard, "%p0") + ' ';
  return fmt::format("{}{}{}{}{};", statement.lead, guard, statement.opcode,
                     operands.empty() ? "" : " ", operands);
}

std::vector<std::string> PtxSnippet::completions() const {
  std::vector<std::string> list;
  const auto offer = [&](size_t choice, size_t only) {
    std::vector<std::string> parts;
    for (const Statement& statement : statements_) {
      const bool varies = only == statements_.size() || only == parts.size();
      parts.push_back(completed(statement, varies ? choice : 0));
    }
    std::string code = join(parts, " ");
    // Lines cut from a block may leave it open, or close one that they did not open.
    const auto open = std::ranges::count(code, '{') - std::ranges::count(code, '}');
    code = open >= 0 ? code + std::string(open, '}') : std::string(-open, '{') + code;
    addIfNew(list, std::move(code));
  };
  for (size_t choice = 0; choice < kMaxCompletions; ++choice) offer(choice, statements_.size());
  // In a block, the second guess may be right for one instruction alone.
  for (size_t only = 0; only < std::min(statements_.size(), 2 * kMaxCompletions); ++only) {
    offer(1, only);
  }
  return list;
}

}  // namespace gb10
