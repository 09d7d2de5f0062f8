#pragma once

#include <optional>
#include <set>

#include "reports/report.h"

namespace gb10 {

/// The measurement of a case that counts the generated programs that it ran.
constexpr std::string_view kProgramsRun = "programs_run";

/// What the cases of the suite `compiler` found between them.
struct CompilerFindings {
  uint64_t programs = 0;
  /// One for each family and outcome, the unknown ones first.
  std::vector<Miscompilation> miscompilations;
};

/// Nothing if the report lacks the suite.
std::optional<CompilerFindings> compilerFindingsOf(const Report& report);

/// The ids of the compilers' errata that a case or a generated program met.
std::set<std::string> compilerErrataOf(const Report& report);

}  // namespace gb10
