// The answers of the summary.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/deliberate_fault.h"
#include "reports/health/figures.h"
#include "reports/render/case_text.h"
#include "reports/render/compiler_text.h"
#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "reports/render/hardware_findings.h"
#include "reports/render/summary.h"
#include "reports/xids.h"
#include "support/text.h"

namespace gb10 {
namespace {

template <class Test>
std::vector<const CaseResult*> casesWhere(const Report& report, Test test) {
  std::vector<const CaseResult*> found;
  for (const CaseResult& result : report.cases) {
    if (test(result)) found.push_back(&result);
  }
  return found;
}

/// "3 cases (launch/Shape)".
std::string some(const std::vector<const CaseResult*>& cases) {
  return fmt::format("{} ({})", counted(cases.size(), "case"), oneLine(listProbes(cases), 100));
}

/// A speed that is too low is the next line's to tell.
bool isWrong(const CaseResult& result) {
  return result.verdict == Verdict::kFail && !result.health;
}

Finding answers(const Report& report) {
  const auto failed = casesWhere(report, isWrong);
  const size_t missing = report.count(Verdict::kNotRun);
  const std::string passed = counted(report.count(Verdict::kPass), "case");
  const auto say = [&](Tone tone, const char* headline, const std::string& text) {
    return Finding{
        report.settings.sabotage ? "Checks" : "Answers",
        "attention",
        tone,
        headline,
        {missing > 0 ? fmt::format("{} {} did not run.", text, counted(missing, "case")) : text}};
  };
  if (!failed.empty()) {
    return say(Tone::kBad, "Failed",
               fmt::format("FAILED in {}{}.", some(failed),
                           report.settings.sabotage ? "" : ": " + describeFailures(failed)));
  }
  if (report.settings.sabotage)
    return say(missing > 0 ? Tone::kWarning : Tone::kGood, "Caught",
               fmt::format("They caught the planted error in {}.", passed));
  const size_t right = std::ranges::count_if(report.cases, [&](const CaseResult& result) {
    return result.outcome == Outcome::kOk && result.stage == Stage::kCompare &&
           report.probeOf(result).needsGpu;
  });
  if (right == 0) {
    return say(Tone::kWarning, "Not checked",
               fmt::format("Not checked: {}. {} passed without one.",
                           report.environment.contains("device") ? "no case compared an answer"
                                                                 : "no kernel ran on a GPU",
                           passed));
  }
  if (missing > 0 || !report.stopReason.empty())
    return say(Tone::kWarning, "Incomplete",
               fmt::format("Right so far, in {}.", counted(right, "case")));
  const bool hasExceptions = std::ranges::any_of(report.cases, [](const CaseResult& result) {
    return result.outcome > Outcome::kRefused && !faultedOnPurpose(result);
  });
  return say(Tone::kGood, "Right",
             fmt::format("Right in {}{}.", counted(right, "checked case"),
                         hasExceptions ? ", but for the exceptions below" : ""));
}

/// A program's later kernels may only pass on what an earlier one got wrong.
Finding suspect(const Report& report) {
  const CaseResult* const first = firstBlamed(report);
  if (first == nullptr) return {};
  Finding finding{"Suspect", "attention", Tone::kBad,
                  first->blame && first->blame->suspect
                      ? replaced(std::string(nameOf(*first->blame->suspect)), "_", " ")
                      : "Not known"};
  if (const Value* const kernel = first->records.find(kKernelName);
      kernel != nullptr && report.probeOf(*first).has(Trait::kReplaysCapture)) {
    finding.lines.push_back(fmt::format("Look first at the kernel {} ({}).",
                                        oneLine(kernel->text(), 200), oneLine(first->id, 300)));
  } else if (report.count(Verdict::kFail) > 1) {
    finding.lines.push_back(fmt::format("In {}:", oneLine(first->id, 300)));
  }
  if (first->blame) finding.lines.push_back(oneLine(describeBlame(*first->blame), 600));
  return finding;
}

/// A wrong compiler gives the same wrong answer every time, so a replay alone does not clear it.
Finding capture(const Report& report) {
  const auto passed = casesWhere(report, [&](const CaseResult& result) {
    return result.verdict == Verdict::kPass && report.probeOf(result).has(Trait::kReplaysCapture);
  });
  if (passed.empty()) return {};
  const auto unoptimised = std::ranges::count_if(passed, [](const CaseResult* result) {
    return result->records.is(kComparedUnoptimised, true);
  });
  return {"Capture",
          "cases",
          Tone::kPlain,
          fmt::format("{} as recorded", passed.size()),
          {fmt::format("Launches that passed: {}. The compiler was checked for the {} whose PTX "
                       "could be run without optimisation.",
                       passed.size(), unoptimised)}};
}

Finding speed(const Report& report) {
  if (!report.health)
    return {"Speed", "health", Tone::kPlain, "Not measured", {"Not measured in this run."}};
  std::vector<std::string> figures;
  for (const auto& [figure, words] : {std::pair{"sm_clock_mhz", "clock"},
                                      {"read_gb_s", "memory"},
                                      {"mma_bf16_tflop_s", "bf16"}}) {
    if (const auto found = report.health->figures.find(figure);
        found != report.health->figures.end())
      figures.push_back(fmt::format("{} {}", words, FigureKind::of(figure).text(found->second)));
  }
  const auto say = [&](Tone tone, const std::string& headline, std::string_view rest = {}) {
    return Finding{"Speed",
                   "health",
                   tone,
                   headline,
                   {fmt::format("{}{}{}{}.", headline, rest, figures.empty() ? "" : ": ",
                                join(figures, ", "))}};
  };
  switch (report.health->state) {
    case HealthState::kHealthy: return say(Tone::kGood, "Normal");
    case HealthState::kBusy:
      return say(Tone::kWarning, "Not judged", ", because other work was running");
    case HealthState::kUnknown:
      return say(Tone::kWarning, "Not judged", ", for lack of figures to compare");
    default: return say(Tone::kBad, "SLOW", ", or wrong under load");
  }
}

Finding features(const Report& report) {
  using Status = Capability::Status;
  const std::vector<Capability> rows = capabilitiesOf(report);
  const auto count = [&](Status status) {
    return std::ranges::count(rows, status, &Capability::status);
  };
  const auto absent = std::ranges::count_if(rows, &Capability::isAbsentAsExpected);
  const auto works = count(Status::kWorks) + count(Status::kWorksThroughDriverRoutine);
  if (works + absent == 0) return {};
  const auto heldBack = std::ranges::count_if(rows, [&](const Capability& row) {
    return std::ranges::all_of(report.cases, [&](const CaseResult& result) {
      return result.feature != row.feature || result.cause == Cause::kNeedsExploratory;
    });
  });
  const auto are = [](auto number) {
    return fmt::format("{} {}", number, number == 1 ? "is" : "are");
  };
  const std::string headline = fmt::format("{} of {} work", works, rows.size());
  std::string text = headline + '.';
  if (absent > 0)
    text += fmt::format(" {} not offered on this kind of GPU, which is normal.", are(absent));
  if (heldBack > 0) text += fmt::format(" {} tried only with --exploratory.", are(heldBack));
  if (const auto rest = std::ssize(rows) - works - absent - heldBack; rest > 0)
    text +=
        fmt::format(" {} not shown to work.", rest == 1 ? "One was" : fmt::format("{} were", rest));
  return {"Features", "capabilities", Tone::kPlain, headline, {text}};
}

Finding unusual(const Report& report) {
  std::vector<std::string> lines;
  const auto addCases = [&](std::string_view what, auto test) {
    if (const auto cases = casesWhere(report, test); !cases.empty())
      lines.push_back(fmt::format("{} {}.", some(cases), what));
  };
  addCases("went otherwise than was inferred for this GPU", isSurprise);
  addCases("failed as your known-issues file says", [](const CaseResult& result) {
    return result.verdict == Verdict::kKnownIssue && result.erratum.empty();
  });
  addCases("needed more memory than a case may have", isOverBudget);
  addCases("of yours could not be checked", isLeftUnchecked);
  const char* const section = lines.empty() ? "health" : "cases";
  if (report.outage) lines.emplace_back("The machine started anew before this run had ended.");
  const std::set<uint64_t> xids = unexplainedXidsOf(report);
  if (!xids.empty()) {
    const auto grave = std::ranges::find_if(xids, isGraveXid);
    lines.push_back(
        fmt::format("The driver logged {}{}, which no case explains.",
                    describeXid(grave != xids.end() ? *grave : *xids.begin()),
                    xids.size() > 1 ? fmt::format(" and {} more", xids.size() - 1) : ""));
  } else if (const std::vector<XidEvent> others = unprovokedXidsOf(report); !others.empty()) {
    lines.push_back(fmt::format("The driver logged {} for a case that faulted.",
                                describeXid(others.front().code)));
  }
  if (report.health && report.health->state == HealthState::kHealthy &&
      !report.health->notes.empty())
    lines.push_back(oneLine(report.health->notes.front(), 200));
  if (!lines.empty())
    return {"Unusual", section, failsForXids(report) ? Tone::kBad : Tone::kWarning,
            counted(lines.size(), "thing"), lines};
  return report.environment.contains("device")
             ? Finding{"Unusual", "", Tone::kPlain, "Nothing", {"Nothing."}}
             : Finding();
}

}  // namespace

std::vector<Finding> findingsOf(const Report& report) {
  if (report.settings.sabotage) return {answers(report)};
  std::vector<Finding> findings = {answers(report),     suspect(report),        capture(report),
                                   chipFinding(report), memoryFinding(report),  speed(report),
                                   soakFinding(report), toolkitFinding(report), features(report),
                                   unusual(report)};
  std::erase_if(findings, [](const Finding& finding) { return finding.lines.empty(); });
  // A run that stopped needs a line for the command that goes on with it.
  const size_t mostLines = report.stopReason.empty() ? 10 : 9;
  size_t lines = 0;
  for (const Finding& finding : findings) lines += finding.lines.size();
  for (auto finding = findings.rbegin(); finding != findings.rend() && lines > mostLines;
       ++finding) {
    lines -= finding->lines.size() - 1;
    finding->lines = {join(finding->lines, " ")};
  }
  return findings;
}

}  // namespace gb10
