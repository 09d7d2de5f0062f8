#include "reports/render/case_text.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "reports/deliberate_fault.h"
#include "reports/health/telemetry.h"
#include "reports/render/compiler_text.h"
#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "reports/render/outage_text.h"
#include "support/lists.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string describeExpectation(const Expectation& expected) {
  return fmt::format(
      "{}; basis {}{}: {}", describeEnd(expected.outcome, expected.stage, expected.cudaError),
      nameOf(expected.basis), expected.inScope ? "" : ", out of scope here", expected.source);
}

std::string describeImage(const Report& report, const std::string& hash) {
  const auto found = report.images.find(hash);
  if (found == report.images.end()) return hash;
  const ImageInfo& image = found->second;
  std::string text = fmt::format("{} for {}, SHA-256 {}", shortened(image.source, 200),
                                 shortened(image.target, 40), hash);
  if (image.patchedFrom.empty()) return text;
  text += fmt::format("\n  PATCHED from {} in {}", shortened(image.patchedFrom, 64),
                      counted(image.changes.size(), "place"));
  constexpr size_t kMostChanges = 6;
  for (size_t i = 0; i < std::min(image.changes.size(), kMostChanges); ++i) {
    const ImageInfo::Change& change = image.changes[i];
    text += fmt::format("\n  at {:#x}: {} -> {} ({})", change.offset, shortened(change.before, 24),
                        shortened(change.after, 24), shortened(change.what, 80));
  }
  return text;
}

std::string describeAttempts(const std::vector<Attempt>& attempts) {
  if (attempts.empty()) return "";
  std::string text =
      fmt::format("{} of {} failed",
                  std::ranges::count(attempts, Verdict::kFail, &Attempt::verdict), attempts.size());
  for (const Attempt& attempt : attempts) {
    text += fmt::format("\n{}", nameOf(attempt.verdict));
    if (attempt.verdict != Verdict::kPass) text += ": " + oneLine(attempt.reason, 200);
  }
  return text;
}

std::string describeMiscompilations(const std::vector<Miscompilation>& finds) {
  std::vector<std::string> lines;
  for (const Miscompilation& find : finds) {
    lines.push_back(fmt::format("{}{} x{} {}: {}. {}", find.erratum.empty() ? "NEW " : "",
                                find.family, find.count, describeEnding(find),
                                replaced(find.listing, "\n", "; "), describeOutput(find)));
  }
  return join(lines, "\n");
}

}  // namespace

std::string describeDevice(const Report& report) {
  const std::string name = factOf(report.environment, "device", "name");
  if (!name.empty()) {
    return fmt::format("{} ({})", name, factOf(report.environment, "device", "compute_capability"));
  }
  if (!report.settings.offline) return "no GPU";
  return fmt::format("no GPU (offline, for {})", report.settings.target);
}

std::string driverOf(const Report& report) {
  const std::string library = factOf(report.environment, "driver", "version");
  const std::string module = factOf(report.environment, "firmware", telemetry::kKernelModule);
  return module.empty() || module == library
             ? library
             : fmt::format("{} over kernel module {}", library, module);
}

std::string toolkitOf(const Report& report) {
  const std::string assembler = factOf(report.environment, "toolkit", "ptxas");
  const std::string nvrtc = factOf(report.environment, "toolkit", "nvrtc");
  // NVRTC does not always tell its patch level.
  if (nvrtc.empty() || assembler.starts_with(nvrtc)) return assembler;
  return assembler.empty() ? nvrtc : fmt::format("{} with NVRTC {}", assembler, nvrtc);
}

std::string describeFailures(const std::vector<const CaseResult*>& failed) {
  std::vector<std::string> kinds;
  for (const CaseResult* const result : failed) {
    constexpr std::array kWords = {"an unexpected success", "a refusal",  "wrong output",
                                   "a GPU fault",           "a time-out", "a crash"};
    const std::string kind =
        result->health && result->outcome == Outcome::kOk ? "low or unjudged speed"
        : result->outcome == Outcome::kOk && result->expectation &&
                result->expectation->outcome == Outcome::kOk
            ? "an unexpected result"
            : kWords.at(static_cast<size_t>(result->outcome.value_or(Outcome::kCrash)));
    addIfNew(kinds, kind);
  }
  return join(kinds, ", ");
}

const CaseResult* firstBlamed(const Report& report) {
  const auto found = std::ranges::find_if(report.cases, [&](const CaseResult& result) {
    return result.verdict == Verdict::kFail &&
           (result.blame || report.probeOf(result).has(Trait::kReplaysCapture));
  });
  return found == report.cases.end() ? nullptr : &*found;
}

std::string describeBlame(const Blame& blame) {
  return fmt::format(
      "{} {}{}", blame.suspect ? accusationOf(*blame.suspect) : "No suspect is named.",
      blame.evidence,
      blame.resembles.empty() ? "" : " It resembles the erratum " + blame.resembles + '.');
}

bool isSurprise(const CaseResult& result) {
  return result.verdict == Verdict::kObserved && result.agrees == false && !result.health;
}

bool isOverBudget(const CaseResult& result) {
  return result.verdict == Verdict::kUnsupported && result.cause == Cause::kMemory;
}

bool isLeftUnchecked(const CaseResult& result) {
  return result.isUsers && result.verdict == Verdict::kUnsupported && !isOverBudget(result);
}

std::vector<std::string> caveatsOf(const Report& report) {
  const RunSettings& settings = report.settings;
  std::vector<std::string> caveats;
  const auto note = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) caveats.push_back(fmt::format("{}: {}", label, value));
  };
  note(report.stopReason.empty() ? "Incomplete" : "The run stopped early", report.whyIncomplete());
  if (report.outage) std::ranges::copy(outageLines(*report.outage), std::back_inserter(caveats));
  if (settings.offline) caveats.emplace_back("Offline: nothing ran on a GPU");
  if (settings.sabotage) {
    caveats.emplace_back("Sabotage: a pass means that a planted error was found");
  }
  if (settings.exploratory)
    caveats.emplace_back("Exploratory: foreign machine code and known faults were allowed");
  note("Only the suites", join(settings.suites, ", "));
  note("Only the filter", settings.filter);
  note("Only the CTest selection", settings.ctestSelection);
  if (settings.shardCount > 1) {
    note("Only the shard", fmt::format("{}/{}", settings.shardIndex, settings.shardCount));
  }
  note("The user's assembler", settings.ptxas);
  note("The user's library", settings.ssmLibrary);
  note("The user's probes", join(settings.probes, ", "));
  return caveats;
}

bool needsALook(const Report& report, const CaseResult& result) {
  if (result.verdict != Verdict::kPass && result.verdict != Verdict::kObserved) return false;
  const bool wentWrong = result.outcome > Outcome::kRefused && !faultedOnPurpose(result);
  return result.agrees == false || (wentWrong && !report.settings.sabotage);
}

std::vector<std::pair<std::string_view, std::string>> evidenceOf(const Report& report,
                                                                 const CaseResult& result) {
  std::vector<std::string> images;
  constexpr size_t kMostDescribed = 8;
  for (const std::string& hash : result.images)
    images.push_back(images.size() < kMostDescribed ? describeImage(report, hash) : hash);
  std::vector<std::pair<std::string_view, std::string>> evidence = {
      {"reason", result.reason},
      {"suspect", result.blame ? describeBlame(*result.blame) : ""},
      {"advice", join(result.advice, " ")},
      {"ended", endingOf(result)},
      {"error", result.cudaErrorCode != 0 ? std::to_string(result.cudaErrorCode) : ""},
      {"expected", result.expectation ? describeExpectation(*result.expectation) : ""},
      {"program", describeMiscompilations(result.miscompilations)},
      {"attempts", describeAttempts(result.attempts)},
      {"params", listFields(result.params)},
      {"launch", result.launch},
      {"images", join(images, "\n")},
      {"records", listFields(result.records)},
      {"measured", listFields(result.measurements)},
      {"calls", join(result.driverCalls, "\n")}};
  std::erase_if(evidence, [](const auto& entry) { return entry.second.empty(); });
  return evidence;
}

std::string caseMarkdown(const Report& report, const CaseResult& result) {
  CaseResult shown = result;
  shown.advice.clear();
  const auto succeeded = [](const std::string& call) { return contains(call, ": CUDA_SUCCESS"); };
  std::erase_if(shown.driverCalls, succeeded);
  std::string text = codeBlock(describeCase(report, shown), 3000);
  if (shown.driverCalls.size() == result.driverCalls.size()) return text;
  return text + folded("All the driver's calls", codeBlock(join(result.driverCalls, "\n"), 1500));
}

std::string describeCase(const Report& report, const CaseResult& result) {
  constexpr size_t kMostLines = 12;
  constexpr size_t kValueBytes = 1200;
  std::string text = fmt::format("{:<10}{}\n", "case", oneLine(result.id, 300));
  for (const auto& [label, value] : evidenceOf(report, result)) {
    std::vector<std::string> lines = split(value, '\n');
    if (lines.size() > kMostLines) {
      // The last driver calls and the last lines of a log are the ones that tell.
      const size_t skipped = lines.size() - kMostLines + 1;
      lines.erase(lines.begin() + 2, lines.begin() + 1 + static_cast<ptrdiff_t>(skipped));
      lines[1] = fmt::format("({} more)", skipped);
    }
    text += fmt::format("{:<10}{}\n", label, shortened(join(lines, "\n          "), kValueBytes));
  }
  return text;
}

}  // namespace gb10
