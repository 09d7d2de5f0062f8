#include "reports/render/details.h"

#include <algorithm>
#include <functional>
#include <span>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/compiler_findings.h"
#include "reports/copy_speeds.h"
#include "reports/render/case_text.h"
#include "reports/render/commands.h"
#include "reports/render/compiler_text.h"
#include "reports/render/groups.h"
#include "reports/render/health_text.h"
#include "reports/render/outage_text.h"
#include "reports/render/render.h"
#include "reports/render/summary.h"
#include "reports/reported_faults.h"
#include "reports/unit_findings.h"
#include "support/lists.h"
#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string countsBySuite(const Report& report) {
  std::vector<std::string_view> suites;
  std::map<std::pair<std::string_view, Verdict>, size_t> counts;
  for (const CaseResult& result : report.cases) {
    addIfNew(suites, result.suite);
    ++counts[{result.suite, result.verdict}];
  }
  std::string text = fmt::format("\n{:<10}", "suite");
  for (const Verdict verdict : kVerdicts) text += fmt::format(" {:>11}", nameOf(verdict));
  for (const std::string_view suite : suites) {
    text += fmt::format("\n{:<10}", suite);
    for (const Verdict verdict : kVerdicts)
      text += fmt::format(" {:>11}", counts[{suite, verdict}]);
  }
  return text + '\n';
}

std::string reachLines(const std::string& erratum) {
  std::string text;
  for (const auto& [topic, answer, code] : describeReach(reachOf(erratum)))
    text +=
        fmt::format("    {}: {}\n{}", topic, answer, code.empty() ? "" : "      " + code + '\n');
  return text;
}

/// Lists the chosen cases, with those of one probe that ended alike as one entry.
std::string section(const Report& report, std::string_view title, size_t most,
                    const std::function<bool(const CaseResult&)>& chosen) {
  CaseGroups alike;
  for (const CaseResult& result : report.cases) {
    if (!chosen(result)) continue;
    alike.add(!result.erratum.empty() ? result.erratum
              : result.outcome        ? result.fullProbeName() + ' ' + endingOf(result)
                                      : result.reason,
              result, {});
  }
  const std::vector<CaseGroup>& groups = alike.all();
  std::string text = groups.empty() ? "" : fmt::format("\n{}\n", title);
  for (const CaseGroup& group : std::span(groups).first(std::min(most, groups.size()))) {
    const CaseResult* const first = group.cases.front();
    const size_t count = group.cases.size();
    text += fmt::format(
        "  {}{}\n    {}\n", first->id, count > 1 ? fmt::format(" and {} more", count - 1) : "",
        join(split(withAdvice(shortened(first->reason, 1200), first->advice), '\n'), "\n    "));
    if (!first->erratum.empty() && report.probeOf(*first).has(Trait::kTestsCompiler))
      text += reachLines(first->erratum);
    if (first->verdict == Verdict::kFail)
      text += fmt::format("    {}\n", separateReplayCommand(report, *first));
  }
  if (groups.size() > most)
    text += fmt::format("  And {} more kinds, which --details shows.\n", groups.size() - most);
  return text;
}

std::string compilerSection(const Report& report) {
  const std::optional<CompilerFindings> findings = compilerFindingsOf(report);
  if (!findings || findings->programs == 0 || report.settings.sabotage) return {};
  std::string text = fmt::format(
      "\nCompiler: {} ran. {}\n", counted(findings->programs, "generated program"),
      findings->miscompilations.empty() ? "None went wrong." : "These kinds went wrong:");
  constexpr size_t kMostNew = 10;
  size_t fresh = 0;
  for (const Miscompilation& find : findings->miscompilations) {
    if (find.erratum.empty() && ++fresh > kMostNew) continue;
    text += fmt::format("  {}: {} ({} {})\n", find.erratum.empty() ? "NEW" : "known", find.family,
                        counted(find.count, "program"), describeEnding(find));
  }
  if (fresh > kMostNew) text += fmt::format("  and {} more new kinds\n", fresh - kMostNew);
  return text + describePatterns() + '\n';
}

std::string healthSection(const Report& report) {
  std::string text;
  if (report.health) {
    text = fmt::format("Health: {}\n", describeHealthState(report.health->state));
    for (const auto& [name, value] : healthFacts(*report.health))
      text += fmt::format("  {:<30} {}\n", name, value);
  }
  for (const std::string& remark : healthRemarks(report, Advice::kGiven)) text += remark + '\n';
  return text.empty() ? text : '\n' + text;
}

std::string capabilityTable(const Report& report) {
  const std::vector<Capability> rows = capabilitiesOf(report);
  size_t width = 0;
  for (const Capability& row : rows) width = std::max(width, row.feature.size());
  std::string text = rows.empty() ? "" : "\nCapabilities (cases with checked, right output)\n";
  for (const Capability& row : rows) {
    text += fmt::format("  {:<{}}  {} ({} of {})\n", row.feature, width, row.textWithNote(),
                        row.checked, row.cases);
  }
  for (const std::string& sentence : describeCopySpeeds(report)) text += sentence + '\n';
  return text;
}

/// It comes last, nearest the summary.
std::string faultyUnits(const Report& report, size_t most) {
  const std::vector<UnitFault> faults = faultyUnitsOf(report);
  std::string text = faults.empty() ? "" : "\nFaulty units\n";
  for (const UnitFault& fault : std::span(faults).first(std::min(most, faults.size())))
    text += fmt::format("  {}.\n", shortened(describeFault(fault), 1200));
  if (faults.size() > most)
    text += fmt::format("  And {} more, which --details shows.\n", faults.size() - most);
  return text;
}

std::string failures(const Report& report, size_t most) {
  return section(report, "Failed", most,
                 [](const CaseResult& result) { return result.verdict == Verdict::kFail; });
}

std::string hindrances(const Report& report, size_t most) {
  return section(report, "Unsupported for lack of memory", most, isOverBudget) +
         section(report, "Your cases that could not be checked", most, isLeftUnchecked) +
         section(report, "Not run", most, [&](const CaseResult& result) {
           // The summary says why a run stopped.
           return result.verdict == Verdict::kNotRun &&
                  (report.stopReason.empty() || result.cause != Cause::kNotReached);
         });
}

std::string outageSection(const Report& report) {
  return report.outage ? "\nOutage\n  " + join(outageLines(*report.outage), "\n  ") + '\n' : "";
}

}  // namespace

std::string troubleText(const Report& report) {
  constexpr size_t kMostGroups = 10;
  std::string notes;
  const bool isSlow = report.health && report.health->state == HealthState::kDegraded;
  for (const std::string& remark :
       healthRemarks(report, isSlow ? Advice::kGiven : Advice::kLeftOut)) {
    if (isSlow || !report.health || std::ranges::count(report.health->notes, remark) == 0)
      notes += fmt::format("  {}\n", remark);
  }
  return failures(report, kMostGroups) + hindrances(report, kMostGroups) + outageSection(report) +
         (notes.empty() ? "" : "\nNotes on speed and health\n" + notes) +
         faultyUnits(report, kMostGroups);
}

std::string detailsText(const Report& report) {
  return countsBySuite(report) + failures(report, SIZE_MAX) +
         section(report, "Known issues", SIZE_MAX,
                 [](const CaseResult& result) {
                   return result.verdict == Verdict::kKnownIssue && result.erratum.empty();
                 }) +
         section(report,
                 "Errata: known faults of NVIDIA's GPUs or toolkit, which do not fail the run",
                 SIZE_MAX, [](const CaseResult& result) { return !result.erratum.empty(); }) +
         section(report, "Otherwise than was inferred for this GPU, which is no failure", SIZE_MAX,
                 isSurprise) +
         hindrances(report, SIZE_MAX) + outageSection(report) + compilerSection(report) +
         capabilityTable(report) + healthSection(report) + faultyUnits(report, SIZE_MAX);
}

std::string renderText(const Report& report) {
  return fmt::format("{}\n{}", withoutControls(detailsText(report)), textOf(summaryOf(report)));
}

}  // namespace gb10
