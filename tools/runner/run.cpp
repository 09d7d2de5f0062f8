#include "tools/runner/run.h"

#include <fmt/core.h>

#include "fixtures/verdict/attempts.h"
#include "fixtures/verdict/final_verdict.h"
#include "fixtures/verdict/judge.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/process.h"
#include "support/terminal.h"
#include "tools/runner/interruption.h"
#include "tools/runner/journal_file.h"
#include "tools/runner/plan.h"
#include "tools/runner/supervisor.h"

namespace gb10 {
namespace {

/// The settings to go on with: the journal's, which any that are given must repeat.
RunSettings settingsToResume(const RunSettings& given, const JournalReader& journal,
                             const Path& path) {
  if (!journal.hasBegun || !journal.hasPlan) {
    throw InputError(fmt::format("--resume: {} holds no unfinished run", path.string()));
  }
  const RunSettings& first = journal.report.settings;
  if (withoutFolders(given) == withoutFolders(first)) return given;
  const bool namesFiles =
      !(first.ptxas + first.ssmLibrary + first.knownIssues).empty() || !first.probes.empty();
  // The label may come from the environment.
  const bool givesNone = given == RunSettings() || given == RunSettings{.label = first.label};
  if (givesNone && !namesFiles) return first;
  throw InputError(
      "--resume: give the same options as when the run began; its journal's first "
      "line has them");
}

/// Results of an earlier file or toolkit must not pass for results of this one.
void requireSameInputs(const Report& begun, const Report& now) {
  std::string changed = changedInput(begun, now);
  if (factOf(begun.environment, "toolkit", "ptxas") != factOf(now.environment, "toolkit", "ptxas"))
    changed = "toolkit";
  if (!changed.empty()) {
    throw InputError(
        fmt::format("--resume: the {} has changed since the run began. Run it anew", changed));
  }
  if (now.environment.contains("inputs") && !begun.environment.contains("inputs")) {
    printTo(stderr,
            "gb10-cts: warning: this journal is too old to tell whether your files have changed "
            "since.\n");
  }
}

void setAside(const JournalFile& file) {
  const Path kept = Path(file.path()) += ".old";
  writeFileAtomically(kept, readFile(file.path()));
  printTo(stderr,
          "gb10-cts: an unfinished run of this report was set aside as {}. To go on with that run, "
          "give the file its name back and use --resume.\n",
          kept.filename().string());
}

}  // namespace

Report runAndReport(RunSettings settings, const Path& reportPath, RunMode mode,
                    const Path& captureFolder) {
  const auto start = std::chrono::steady_clock::now();
  catchInterruptions();
  FinalVerdict finalVerdict(settings);
  requireOtherFile(reportPath, settings.knownIssues);
  requireWritable(reportPath, 0);

  // Nothing can lie beside a stream.
  const TemporaryFolder spare;
  const JournalFile file(
      JournalFile::beside(isStream(reportPath) ? spare.path() / "report" : reportPath));
  const bool continues = mode == RunMode::kResume;
  std::optional<JournalReader> journal;
  if (continues) {
    journal.emplace(file.path(), addAttempt).catchUp();
    RunSettings first = settingsToResume(settings, *journal, file.path());
    if (first != settings) finalVerdict = FinalVerdict(first);
    settings = std::move(first);
    requireSameInputs(journal->report, makePlan(settings, reportPath).journal.report);
  } else {
    Plan plan = makePlan(settings, reportPath);
    constexpr uint64_t kBytesOfACase = 2500;
    requireWritable(reportPath, kBytesOfACase * plan.journal.report.cases.size() * settings.repeat);
    if (!file.isEmpty()) setAside(file);
    file.replace(plan.journalText);
    journal.emplace(std::move(plan.journal)).moveTo(file.path());
  }

  if (settings.soakSeconds > 0 && !continues) {
    printTo(stderr,
            "gb10-cts: warning: a soak is a full load, and can cut the power of a weak unit. Save "
            "your work. After a cut, add --resume to see its last moments.\n");
  }
  try {
    Supervisor({.settings = settings, .journal = file.path(), .captureFolder = captureFolder},
               *journal)
        .run(journal->report.cases, settings.repeat);
  } catch (const EnvironmentError& error) {
    journal->report.stop("The run stopped", error);
  } catch (const InputError&) {
    if (!continues) file.replace("");
    throw;
  }
  const bool hasNothingToResume = journal->report.stopReason.empty() || journal->signsOfLife == 0;
  Report report = std::move(journal->report);
  finalVerdict.settle(report);
  report.durationMs = 1000 * Seconds(std::chrono::steady_clock::now() - start).count();
  writeReport(reportPath, report);
  if (hasNothingToResume && !wasInterrupted()) file.replace("");
  return report;
}

std::optional<Report> salvageReport(const Path& journalPath, const std::string& stopReason) {
  JournalReader journal(journalPath, addAttempt);
  journal.catchUp();
  if (!journal.hasBegun || !journal.hasPlan) return std::nullopt;
  if (journal.inFlight) {
    JournalWriter(journalPath).result(concludeUnfinished(*journal.inFlight, endOfAbandonedCase()));
    journal.catchUp();
  }
  journal.report.stopReason = stopReason;
  // The journal names the known-issues file without its folder.
  FinalVerdict({.strict = journal.report.settings.strict}).settle(journal.report);
  return std::move(journal.report);
}

}  // namespace gb10
