#include "reports/render/summary.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/compiler_findings.h"
#include "reports/copy_speeds.h"
#include "reports/health/telemetry.h"
#include "reports/render/case_text.h"
#include "reports/render/health_text.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string driverOf(const Report& report) {
  const std::string library = factOf(report.environment, "driver", "version");
  const std::string module = factOf(report.environment, "firmware", telemetry::kKernelModule);
  return module.empty() || module == library
             ? library
             : fmt::format("{} over kernel module {}", library, module);
}

std::string heading(const Report& report) {
  if (report.environment.contains("device")) {
    return fmt::format("{}, compute capability {}, driver {}, NVRTC {}\n",
                       factOf(report.environment, "device", "name"),
                       factOf(report.environment, "device", "compute_capability"), driverOf(report),
                       factOf(report.environment, "toolkit", "nvrtc"));
  }
  if (!report.settings.offline) return "No GPU was used.\n";
  return fmt::format("Offline run for {}: no GPU was used, so no kernel ran.\n",
                     report.settings.target);
}

std::string countsBySuite(const Report& report) {
  std::vector<std::string_view> suites;
  std::map<std::pair<std::string_view, Verdict>, size_t> counts;
  for (const CaseResult& result : report.cases) {
    if (std::ranges::count(suites, result.suite) == 0) suites.push_back(result.suite);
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

/// Lists the chosen cases, with those of one probe that ended alike as one entry.
std::string section(const Report& report, std::string_view title, bool withReplay,
                    const std::function<bool(const CaseResult&)>& chosen) {
  std::vector<std::pair<const CaseResult*, size_t>> groups;
  std::map<std::string, size_t> groupOf;
  for (const CaseResult& result : report.cases) {
    if (!chosen(result)) continue;
    const std::string key =
        !result.erratum.empty() ? result.erratum
        : result.outcome        ? fmt::format("{}/{} {}", result.suite, result.probe,
                                              describeEnd(*result.outcome, result.stage, result.cudaError))
                                : result.reason;
    const auto [place, isNew] = groupOf.emplace(key, groups.size());
    if (isNew) groups.emplace_back(&result, 0);
    ++groups[place->second].second;
  }
  std::string text = groups.empty() ? "" : fmt::format("\n{}\n", title);
  for (const auto& [first, count] : groups) {
    text += fmt::format("  {}{}\n    {}\n", first->id,
                        count > 1 ? fmt::format(" and {} more", count - 1) : "",
                        join(split(shortened(first->reason, 700), '\n'), "\n    "));
    if (withReplay) text += fmt::format("    {}\n", report.replayCommand(*first));
  }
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
    text += fmt::format("  {}: {} ({})\n", find.erratum.empty() ? "NEW" : "known", find.family,
                        counted(find.count, "program"));
  }
  return fresh > kMostNew ? fmt::format("{}  and {} more new kinds\n", text, fresh - kMostNew)
                          : text;
}

std::string healthSection(const Report& report) {
  std::string text;
  if (report.health) {
    text = fmt::format("Health: {}\n", describeHealthState(report.health->state));
    for (const auto& [name, value] : healthFacts(*report.health))
      text += fmt::format("  {:<30} {}\n", name, value);
  }
  for (const std::string& remark : healthRemarks(report)) text += remark + '\n';
  return text.empty() ? text : '\n' + text;
}

std::string capabilityTable(const Report& report) {
  const std::vector<Capability> rows = capabilitiesOf(report);
  size_t width = 0;
  for (const Capability& row : rows) width = std::max(width, row.feature.size());
  std::string text = rows.empty() ? "" : "\nCapabilities (cases with checked, right output)\n";
  for (const Capability& row : rows) {
    text += fmt::format("  {:<{}}  {} ({} of {})\n", row.feature, width, row.text(), row.checked,
                        row.cases);
  }
  for (const std::string& sentence : describeCopySpeeds(report)) text += sentence + '\n';
  return text;
}

std::string verdictLine(const Report& report) {
  std::string text =
      fmt::format("\nVerdict: {}. {} planned", nameOf(report.verdict()), report.cases.size());
  for (const Verdict verdict : kVerdicts) {
    const size_t count = report.count(verdict);
    if (count > 0) text += fmt::format(", {} {}", count, nameOf(verdict));
  }
  text += fmt::format(", in {:.1f} s.\n", report.durationMs / 1000);
  const std::string why = report.whyIncomplete();
  return why.empty() ? text : fmt::format("{}{}\n", text, why);
}

}  // namespace

std::string summaryText(const Report& report) {
  const auto has = [](Verdict verdict) {
    return [verdict](const CaseResult& result) { return result.verdict == verdict; };
  };
  return heading(report) + countsBySuite(report) +
         section(report, "Failed", true, has(Verdict::kFail)) +
         section(report, "Known issues", false,
                 [](const CaseResult& result) {
                   return result.verdict == Verdict::kKnownIssue && result.erratum.empty();
                 }) +
         section(report, "Errata: known defects of the GPU or toolkit, which do not fail the run",
                 false, [](const CaseResult& result) { return !result.erratum.empty(); }) +
         section(report, "Observed, and not as expected", false,
                 [](const CaseResult& result) {
                   return result.verdict == Verdict::kObserved && result.agrees == false &&
                          !result.health;
                 }) +
         section(report, "Unsupported for lack of memory", false,
                 [](const CaseResult& result) {
                   return result.verdict == Verdict::kUnsupported &&
                          result.records.find(kMemoryNeeded) != nullptr;
                 }) +
         section(report, "Not run", false, has(Verdict::kNotRun)) + compilerSection(report) +
         capabilityTable(report) + healthSection(report) + verdictLine(report);
}

}  // namespace gb10
