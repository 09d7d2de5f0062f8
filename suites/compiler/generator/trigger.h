#pragma once

#include <optional>

#include "fixtures/verdict/statement_pattern.h"
#include "suites/compiler/generator/program.h"

namespace gb10::compiler {

/// With no thread, the values of any will do.
bool matches(const StatementPattern& pattern, const Program& program, const Statement& statement,
             std::optional<unsigned> thread);

/// The id of the statement that the first pattern takes, if all are met in that thread.
std::optional<int> findTrigger(const Trigger& trigger, const Program& program, unsigned thread);

}  // namespace gb10::compiler
