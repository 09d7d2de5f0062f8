#include "reports/compiler_findings.h"

#include <algorithm>
#include <tuple>

namespace gb10 {

std::optional<CompilerFindings> compilerFindingsOf(const Report& report) {
  const auto testsCompiler = [](const auto& probe) {
    return probe.second.has(Trait::kTestsCompiler);
  };
  if (std::ranges::none_of(report.probes, testsCompiler)) return std::nullopt;
  CompilerFindings findings;
  std::map<std::tuple<bool, std::string, Outcome>, Miscompilation> families;
  for (const CaseResult& result : report.cases) {
    const Value* const programs = result.measurements.find(kProgramsRun);
    if (programs != nullptr && programs->as<int64_t>() != nullptr)
      findings.programs += *programs->as<int64_t>();
    for (const Miscompilation& find : result.miscompilations) {
      const auto [kept, isNew] =
          families.try_emplace({!find.erratum.empty(), find.family, find.outcome}, find);
      if (isNew) continue;
      const uint64_t count = kept->second.count + find.count;
      if (find.listing.size() < kept->second.listing.size()) kept->second = find;
      kept->second.count = count;
    }
  }
  for (auto& [key, find] : families) findings.miscompilations.push_back(std::move(find));
  return findings;
}

std::set<std::string> compilerErrataOf(const Report& report) {
  std::set<std::string> ids;
  for (const CaseResult& result : report.cases) {
    if (!result.erratum.empty() && report.probeOf(result).has(Trait::kTestsCompiler))
      ids.insert(result.erratum);
    for (const Miscompilation& find : result.miscompilations) ids.insert(find.erratum);
  }
  ids.erase("");
  return ids;
}

}  // namespace gb10
