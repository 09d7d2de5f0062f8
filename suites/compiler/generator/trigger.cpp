#include "suites/compiler/generator/trigger.h"

#include <algorithm>
#include <span>

#include "suites/compiler/generator/interpreter.h"
#include "support/text.h"

namespace gb10::compiler {
namespace {

using Statements = std::vector<const Statement*>;

bool assign(std::span<const Statements> candidates, Statements& chosen) {
  if (candidates.empty()) return true;
  for (const Statement* const statement : candidates.front()) {
    if (std::ranges::count(chosen, statement) > 0) continue;
    chosen.push_back(statement);
    if (assign(candidates.subspan(1), chosen)) return true;
    chosen.pop_back();
  }
  return false;
}

}  // namespace

bool matches(const StatementPattern& pattern, const Program& program, const Statement& statement,
             std::optional<unsigned> thread) {
  using Condition = StatementPattern::Condition;
  if (!matchesFilter(pattern.names, statement.name())) return false;
  if (pattern.needsGuard && statement.guard == kNoRegister) return false;
  if (pattern.conditions.empty()) return true;
  const std::vector<Execution> executions = executionsOf(program, statement);
  const auto holds = [&](const Execution& execution, const Condition& condition) {
    if (condition.operand >= statement.operands.size()) return false;
    const uint64_t value = execution.operands[condition.operand];
    switch (condition.test) {
      case Condition::Test::kAtLeast: return (value & condition.mask) >= condition.value;
      case Condition::Test::kEquals: return (value & condition.mask) == condition.value;
      case Condition::Test::kIsLeast:
        return value == uint64_t{1} << (bitsOf(statement.kindOfOperand(condition.operand)) - 1);
      case Condition::Test::kEqualsOperand: return value == execution.operands[condition.value];
      default:
        return std::ranges::all_of(executions, [&](const Execution& other) {
          return other.operands[condition.operand] == value;
        });
    }
  };
  return std::ranges::any_of(executions, [&](const Execution& execution) {
    return execution.thread == thread.value_or(execution.thread) &&
           std::ranges::all_of(pattern.conditions, [&](const Condition& condition) {
             return holds(execution, condition);
           });
  });
}

std::optional<int> findTrigger(const Trigger& trigger, const Program& program, unsigned thread) {
  // A shuffle may bring a wrong value from any thread.
  bool crossesLanes = false;
  forEachStatement(program.statements, [&](const Statement& statement) {
    crossesLanes |= statement.row != nullptr && statement.row->topic == Topic::kWarp;
  });
  std::vector<Statements> candidates(trigger.size());
  forEachStatement(program.statements, [&](const Statement& statement) {
    for (size_t index = 0; index < trigger.size(); ++index) {
      if (matches(trigger[index], program, statement,
                  crossesLanes ? std::nullopt : std::optional(thread)))
        candidates[index].push_back(&statement);
    }
  });
  Statements chosen;
  return assign(candidates, chosen) ? std::optional(chosen.at(0)->id) : std::nullopt;
}

}  // namespace gb10::compiler
