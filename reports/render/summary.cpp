#include "reports/render/summary.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "reports/render/case_text.h"
#include "reports/render/escape.h"
#include "reports/render/hardware_findings.h"
#include "reports/reported_faults.h"
#include "reports/unit_findings.h"
#include "reports/xids.h"
#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string machine(const Report& report) {
  const std::string toolkit = toolkitOf(report);
  const std::string withToolkit = toolkit.empty() ? "" : ", CUDA toolkit " + toolkit;
  if (report.environment.contains("device")) {
    return fmt::format(
        "{}, compute capability {}, driver {}{}", factOf(report.environment, "device", "name"),
        factOf(report.environment, "device", "compute_capability"), driverOf(report), withToolkit);
  }
  return (report.settings.offline ? "Offline run for " + report.settings.target
                                  : std::string("No GPU was used")) +
         withToolkit;
}

bool usedGpu(const Report& report) {
  return !report.settings.offline &&
         std::ranges::any_of(report.cases, [&](const CaseResult& result) {
           return result.outcome && result.verdict != Verdict::kUnsupported &&
                  report.probeOf(result).needsGpu;
         });
}

bool failsInAnyRun(const CaseResult& result) {
  return result.verdict == Verdict::kFail && result.cause != Cause::kStrict;
}

/// It says nothing of where the evidence stands, which is above it on a terminal and below on the
/// page.
std::string nextStep(const Report& report, const UnitSurvey& units, bool canResume) {
  const auto isIn = [&](HealthState state) {
    return report.health && report.health->state == state;
  };
  const auto isWrongGuess = [](const CaseResult& result) {
    return result.cause == Cause::kStrict && !result.health;
  };
  if (!units.faulty.empty())
    return "Ask the machine's maker for a replacement, and give them this report. It is no bug of "
           "any software, so do not take it to a bug tracker.";
  const std::set<uint64_t> xids = unexplainedXidsOf(report);
  if (std::ranges::any_of(xids, isGraveXid))
    return "Save the kernel's log, switch the machine off and on, and run it again. If the Xid "
           "comes back, ask the maker for service.";
  if (report.outage) {
    const auto grave = std::ranges::find_if(report.outage->events, &BootLog::Event::isGrave);
    if (grave != report.outage->events.end()) return oneLine(grave->nextStep, 400);
  }
  if (units.unexplained > 0 && report.settings.thorough)
    return "Run it again, and then a soak. If errors keep coming, give the machine's maker those "
           "reports.";
  if (units.unexplained > 0) return "To find the unit, run: gb10-cts run --suite units --thorough";
  const auto failed = std::ranges::find_if(report.cases, [&](const CaseResult& result) {
    const bool isOnlySlow = result.health && result.outcome == Outcome::kOk;
    return failsInAnyRun(result) && !isOnlySlow;
  });
  if (failed != report.cases.end()) {
    if (failed->blame && !failed->advice.empty()) return oneLine(failed->advice.front(), 400);
    return failed->isUsers || !report.settings.ssmLibrary.empty()
               ? "Read how your kernel failed, and run that case alone with its command."
               : "Run a failed case again with its command. If it fails again, file a bug.";
  }
  if (!xids.empty())
    return "Look the Xid up in the kernel's log, which names the program that caused it. If that "
           "is gb10-cts, file a bug.";
  if (isIn(HealthState::kDegraded)) return "Read the notes on speed, which say what to try.";
  if (std::ranges::any_of(report.cases, isWrongGuess))
    return "Only the project's guesses failed. Please send it this report, which corrects them.";
  if (report.outage && report.outage->ending != BootLog::Ending::kShutDown &&
      report.count(Verdict::kFail) == 0)
    return "If nobody cut the power, see whether the machine stays up under load: gb10-cts run "
           "--soak 600";
  const char* const whenIdle = "When the machine is idle, run: gb10-cts run --suite health";
  if (report.count(Verdict::kFail) > 0)
    return isIn(HealthState::kBusy) ? whenIdle : "Read why the failed cases failed.";
  if (canResume) return "The run is incomplete: mend the cause, and go on with it.";
  if (!report.whyIncomplete().empty())
    return "The run is incomplete: mend the cause, and run it again.";
  if (report.count(Verdict::kNotRun) > 0)
    return "Mend what kept some cases from running, and run it again.";
  if (std::ranges::any_of(report.cases, isLeftUnchecked))
    return "Read why some of your cases could not be checked.";
  if (const std::optional<BadRelease> bad = badReleaseOf(report)) return bad->remedy + '.';
  if (!report.environment.contains("device")) return "Run it on a GPU to check answers and speed.";
  if (report.settings.thorough && memoryFinding(report).tone == Tone::kWarning)
    return "Less than half of the memory was tested. For the rest, stop other work, unset "
           "GB10_CTS_MEMORY_BUDGET_MIB, and run it again.";
  if (std::ranges::any_of(report.cases, isSurprise))
    return "Nothing failed. Please send this report to the project, whose guesses it corrects.";
  if (isIn(HealthState::kBusy)) return whenIdle;
  return "Nothing to do.";
}

std::string describeVerdict(const Report& report) {
  std::string text = fmt::format("{}. {} planned", nameOf(report.verdict()), report.cases.size());
  for (const Verdict verdict : kVerdicts) {
    const size_t count = report.count(verdict);
    if (count > 0) text += fmt::format(", {} {}", count, nameOf(verdict));
  }
  return fmt::format("{}, in {:.1f} s.", text, report.durationMs / 1000);
}

std::pair<std::string_view, Tone> badgeOf(const Report& report) {
  const RunVerdict verdict = report.verdict();
  if (verdict != RunVerdict::kPass)
    return {nameOf(verdict), verdict == RunVerdict::kFail ? Tone::kBad : Tone::kWarning};
  if (!usedGpu(report)) return {"GPU not tested", Tone::kPlain};
  if (report.settings.sabotage) return {"self-check", Tone::kPlain};
  return {nameOf(verdict), Tone::kGood};
}

std::string line(const std::string& text, Tone tone = Tone::kPlain, bool inColour = false) {
  constexpr std::array kColours = {"", "\033[32m", "\033[33m", "\033[1;31m"};
  if (!inColour || tone == Tone::kPlain) return withoutControls(text) + '\n';
  return fmt::format("{}{}\033[0m\n", kColours.at(static_cast<size_t>(tone)),
                     withoutControls(text));
}

std::string labelled(const std::string& label, std::string_view text) {
  return fmt::format("{:<10}{}", label, text);
}

}  // namespace

Summary summaryOf(const Report& report, const ReportPlace& place) {
  const auto [badge, tone] = badgeOf(report);
  const UnitFindings units = unitFindingsOf(report).value_or(UnitFindings());
  const std::string label = oneLine(report.settings.label, 100);
  const auto failed = std::ranges::find_if(report.cases, failsInAnyRun);
  const bool mayBeBug = units.faulty.empty() && failed != report.cases.end();
  const std::string resume = resumeCommand(report, place);
  return {.machine = (label.empty() ? "" : label + ": ") + oneLine(machine(report), 300),
          .findings = findingsOf(report),
          .nextStep = nextStep(report, units, !resume.empty()),
          .useOfText = !units.faulty.empty() ? "Text for the maker"
                       : mayBeBug            ? "Text for a bug"
                                             : "",
          .verdict = describeVerdict(report),
          .badge = std::string(badge),
          .tone = tone,
          .whyIncomplete = oneLine(report.whyIncomplete() + ' ' + report.stopAdvice),
          .path = place.path,
          .replayCommand = mayBeBug ? separateReplayCommand(report, *failed) : "",
          .resumeCommand = resume};
}

std::string findingsText(const Summary& summary, bool inColour) {
  std::string text = line(summary.machine);
  for (const Finding& finding : summary.findings) {
    for (std::string label = finding.topic + ':'; const std::string& each : finding.lines)
      text += line(labelled(std::exchange(label, ""), each), finding.tone, inColour);
  }
  return text;
}

std::string textOf(const Summary& summary, bool inColour) {
  std::string text = findingsText(summary, inColour) + line(labelled("Next:", summary.nextStep));
  const auto offer = [&](std::string_view purpose, const std::string& command) {
    text += line(labelled("", fmt::format("{}: {}", purpose, replaced(command, "\n", " "))));
  };
  if (!summary.resumeCommand.empty()) offer("To go on", summary.resumeCommand);
  if (!summary.path.empty() && !summary.useOfText.empty()) {
    offer(summary.useOfText, renderIssueCommand(summary.path));
  } else if (!summary.path.empty() && summary.resumeCommand.empty()) {
    offer("All the tables",
          fmt::format("gb10-cts render {} --format text", shellPath(summary.path)));
  }
  // Scripts look for "Verdict: pass", with one space.
  text += line("Verdict: " + summary.verdict, summary.tone, inColour);
  return summary.whyIncomplete.empty() ? text : text + line(summary.whyIncomplete);
}

}  // namespace gb10
