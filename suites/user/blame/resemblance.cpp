#include "suites/user/blame/resemblance.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <span>

#include "fixtures/verdict/errata.h"
#include "fixtures/verdict/statement_pattern.h"
#include "support/text.h"

namespace gb10::blame {
namespace {

using Statements = std::vector<const PtxStatement*>;
using Test = StatementPattern::Condition::Test;

bool isNumber(const std::string& operand) {
  return std::isdigit(operand[0]) != 0 || operand[0] == '-';
}

/// What a register will hold is not known, so it may meet a condition on its value.
bool mayHold(const StatementPattern::Condition& condition, const PtxStatement& statement) {
  const auto inputs = std::span(statement.operands).subspan(1);
  if (condition.operand >= inputs.size()) return false;
  const std::string& operand = inputs[condition.operand];
  if (condition.test == Test::kEqualsOperand)
    return condition.value < inputs.size() && operand == inputs[condition.value];
  if (!isNumber(operand))
    return condition.test == Test::kAtLeast || condition.test == Test::kIsLeast;
  const uint64_t value = std::strtoull(operand.c_str(), nullptr, 0) & condition.mask;
  return condition.test == Test::kAtLeast
             ? value >= condition.value
             : condition.test != Test::kEquals || value == condition.value;
}

/// With the numbers in place of the registers that only ever hold them.
std::vector<PtxStatement> withConstantsPutIn(std::vector<PtxStatement> statements) {
  std::map<std::string, std::string> values;
  for (const PtxStatement& statement : statements) {
    if (statement.operands.size() < 2) continue;
    const bool isConstant = statement.name.starts_with("mov.") && isNumber(statement.operands[1]);
    const auto [known, isNew] = values.emplace(statement.operands[0], statement.operands[1]);
    if (!isNew || !isConstant) known->second = known->first;
  }
  for (PtxStatement& statement : statements) {
    for (size_t index = 1; index < statement.operands.size(); ++index) {
      if (const auto known = values.find(statement.operands[index]); known != values.end())
        statement.operands[index] = known->second;
    }
  }
  return statements;
}

Statements candidatesFor(const StatementPattern& pattern, const std::vector<PtxStatement>& source) {
  constexpr size_t kMost = 300;
  Statements found;
  for (const PtxStatement& statement : source) {
    if (found.size() < kMost && !statement.operands.empty() &&
        matchesFilter(pattern.names, statement.name) &&
        (statement.isGuarded || !pattern.needsGuard) &&
        std::ranges::all_of(pattern.conditions,
                            [&](const auto& condition) { return mayHold(condition, statement); }))
      found.push_back(&statement);
  }
  return found;
}

bool feeds(const PtxStatement& from, const PtxStatement& to) {
  return std::ranges::count(std::span(to.operands).subspan(1), from.operands[0]) > 0;
}

bool linkUp(std::span<const Statements> candidates, Statements& chosen) {
  if (candidates.empty()) return true;
  for (const PtxStatement* const next : candidates.front()) {
    const auto isLinked = [&](const PtxStatement* other) {
      return feeds(*other, *next) || feeds(*next, *other);
    };
    if (std::ranges::count(chosen, next) > 0 ||
        (!chosen.empty() && std::ranges::none_of(chosen, isLinked)))
      continue;
    chosen.push_back(next);
    if (linkUp(candidates.subspan(1), chosen)) return true;
    chosen.pop_back();
  }
  return false;
}

/// How much of the kernel the trigger pins down, or 0 if it is not met.
size_t strengthOf(const Trigger& trigger, const std::vector<PtxStatement>& source) {
  const bool branches = !candidatesFor(StatementPattern("bra*"), source).empty();
  std::vector<Statements> candidates;
  size_t strength = 0;
  for (const StatementPattern& pattern : trigger) {
    if (pattern.names == "loop" || pattern.names == "if") {
      if (!branches) return 0;
      continue;
    }
    candidates.push_back(candidatesFor(pattern, source));
    strength += 1 + std::ranges::count_if(pattern.conditions, [](const auto& condition) {
                  return condition.test != Test::kAtLeast && condition.test != Test::kIsLeast;
                });
  }
  Statements chosen;
  return linkUp(candidates, chosen) ? strength : 0;
}

}  // namespace

std::string resembledErratum(const PtxSource& source) {
  // One plain instruction is in too many kernels to mean anything.
  size_t best = 1;
  std::string id;
  const std::vector<PtxStatement> statements = withConstantsPutIn(source.statements());
  for (const Erratum& erratum : Errata::shipped().all()) {
    if (!erratum.miscompilation || erratum.miscompilation->textOr("route", "ptxas") != "ptxas")
      continue;
    for (const Trigger& trigger : readTriggers(*erratum.miscompilation)) {
      if (const size_t strength = strengthOf(trigger, statements); strength > best) {
        best = strength;
        id = erratum.id;
      }
    }
  }
  return id;
}

}  // namespace gb10::blame
