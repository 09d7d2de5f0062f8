#include "reports/unit_findings.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/text.h"

namespace gb10 {
namespace {

/// "a, b, c and 5 more".
std::string someOf(const std::vector<std::string>& names, size_t most, std::string_view separator) {
  if (names.size() <= most) return join(names, separator);
  return fmt::format("{} and {} more",
                     join({names.begin(), names.begin() + static_cast<ptrdiff_t>(most)}, separator),
                     names.size() - most);
}

}  // namespace

std::optional<UnitFindings> unitFindingsOf(const Report& report) {
  const auto coversChip = [&](const CaseResult& result) {
    return report.probeOf(result).has(Trait::kChecksUnits) &&
           result.verdict != Verdict::kUnsupported;
  };
  const bool hasSuite = std::ranges::any_of(report.cases, coversChip);
  std::optional<UnitFindings> findings;
  for (const CaseResult& result : report.cases) {
    const bool isOverBudget =
        result.cause == Cause::kMemory && report.probeOf(result).has(Trait::kChecksUnits);
    if (report.settings.sabotage || !(result.units || coversChip(result) || isOverBudget)) continue;
    if (!findings) findings.emplace();
    // A case that faults in a later round still has the survey of the one before.
    const bool cameToAnEnd =
        result.outcome == Outcome::kOk || result.outcome == Outcome::kWrongOutput;
    findings->isComplete &= result.units && cameToAnEnd && result.verdict != Verdict::kNotRun;
    if (!result.units) continue;
    const UnitSurvey& survey = *result.units;
    findings->unexplained += survey.unexplained;
    for (UnitFault fault : survey.faulty) {
      fault.cases = {result.id};
      findings->add(std::move(fault));
    }
    if (hasSuite && !coversChip(result)) continue;
    if (findings->instructions == 0) findings->sms = survey.sms;
    std::erase_if(findings->sms, [&](unsigned sm) { return !survey.sms.contains(sm); });
    findings->sets =
        findings->instructions == 0 ? survey.sets : std::min(findings->sets, survey.sets);
    findings->instructions += survey.instructions;
  }
  return findings;
}

std::vector<UnitFault> faultyUnitsOf(const Report& report) {
  return unitFindingsOf(report).value_or(UnitFindings()).faulty;
}

bool hasFaultyUnit(const Report& report) {
  return std::ranges::any_of(report.cases, [](const CaseResult& result) {
    return result.units && !result.units->faulty.empty();
  });
}

std::string describeUnit(const UnitFault& fault) {
  constexpr size_t kLanes = 32;
  return fmt::format("SM {}, {}, {}", fault.sm,
                     fault.quarter ? fmt::format("quarter {}", *fault.quarter) : "every quarter",
                     fault.lanes.size() == kLanes
                         ? "every lane"
                         : fmt::format("lane{} {}", fault.lanes.size() == 1 ? "" : "s",
                                       fmt::join(fault.lanes, " ")));
}

std::string describeFault(const UnitFault& fault) {
  std::string text = fmt::format("{} is wrong in {}, in {} of {} runs", describeUnit(fault),
                                 someOf(fault.instructions, 4, ", "), fault.wrongRuns, fault.runs);
  if (const auto& example = fault.example) {
    text += fmt::format(
        ". Lane {} got {} of {} sets wrong in {}. {} gave {}, where the other units give {}",
        example->lane, example->wrongSets, example->sets, example->instruction,
        example->operands.empty() ? "One" : "The operands " + example->operands, example->got,
        example->expected);
  }
  return text;
}

std::string describeFaults(const std::vector<UnitFault>& faults) {
  std::vector<std::string> others;
  for (size_t index = 1; index < faults.size(); ++index)
    others.push_back(describeUnit(faults[index]));
  return describeFault(faults.at(0)) +
         (others.empty() ? "" : ". Also wrong: " + someOf(others, 4, "; "));
}

}  // namespace gb10
