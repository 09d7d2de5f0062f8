#include "tools/ctest/ctest_run.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/verdict/attempts.h"
#include "reports/report_file.h"
#include "support/terminal.h"
#include "tools/runner/plan.h"

namespace gb10 {
namespace {

constexpr const char* kUnmerged = "CTest did not reach the entry that merges the results.";
constexpr const char* kStopped = "The run stopped";

void markUnreached(CaseResult& planned) {
  planned.cause = Cause::kObstacle;
  planned.reason = "Its CTest entry gave no result.";
}

size_t mostAttempts(std::span<const CaseResult> cases) {
  size_t most = 0;
  for (const CaseResult& result : cases) most = std::max(most, result.attempts.size());
  return most;
}

/// A probe's cases stand together in a plan.
std::span<const CaseResult> casesOf(const Report& plan, const std::string& probe) {
  const auto isOfProbe = [prefix = probe + '.'](const CaseResult& planned) {
    return planned.id.starts_with(prefix);
  };
  const auto first = std::ranges::find_if(plan.cases, isOfProbe);
  if (first == plan.cases.end()) throw InputError(fmt::format("there is no probe {}", probe));
  return {first, std::find_if_not(first, plan.cases.end(), isOfProbe)};
}

}  // namespace

void CtestRun::setUp(const CtestFolder& folder, RunSettings settings,
                     const std::string& selection) {
  // A mistake in the known issues is told once, and not by every entry.
  const FinalVerdict readable(settings);
  const GpuCheck check = checkGpuInTurn();
  settings.offline = check.mayGoOffline();
  Plan plan = makePlan(settings);
  Report& report = plan.journal.report;
  report.settings.ctestSelection = selection;
  report.stopReason = kUnmerged;
  std::ranges::for_each(report.cases, markUnreached);
  const bool hasFailed = check.problem && !settings.offline;
  if (hasFailed) {
    report.stop("Set-up failed", check.problem->error());
    // No entry will run to record the driver's versions.
    report.environment.insert(check.environment.begin(), check.environment.end());
  } else {
    writeFileAtomically(folder.journalPath(), plan.journalText);
  }
  folder.begin(settings.offline);
  writeReport(folder.reportPath(), report);
  if (hasFailed) throw check.problem->error("Set-up failed: ");
  if (settings.offline)
    printTo(stdout, "There is no GPU, so this run is offline, for {}.\n", settings.target);
}

CtestRun::CtestRun(const CtestFolder& folder, RunSettings settings, std::string selection)
    : folder_(folder),
      lock_(folder.lock()),
      settings_(std::move(settings)),
      selection_(std::move(selection)),
      finalVerdict_(settings_),
      file_(folder.journalPath()),
      journal_(file_.path(), addAttempt) {
  journal_.catchUp();
  if (!journal_.hasPlan) throw InputError("report.setup has left no plan");
  settings_.offline = journal_.report.settings.offline;
}

Report CtestRun::runEntry(const std::string& probe) {
  const Report& whole = journal_.report;
  const std::span<const CaseResult> cases = casesOf(whole, probe);
  const auto start = std::chrono::steady_clock::now();
  const size_t attempts = mostAttempts(cases) + 1;
  if (attempts > whole.settings.repeat) {
    // The journal's latest settings hold, for the report and for --resume.
    RunSettings repeating = whole.settings;
    repeating.repeat = attempts;
    JournalWriter(file_.path()).begin(repeating, whole.startedAt);
    journal_.catchUp();
  }
  Report entry{.settings = whole.settings, .probes = {{probe, whole.probes.at(probe)}}};
  try {
    if (!supervisor_) {
      supervisor_.emplace(
          WorkerRequest{.settings = settings_,
                        .journal = file_.path(),
                        .stays = true,
                        .expectsWholePlan = selection_.empty() && !settings_.offline},
          journal_);
    }
    supervisor_->run(cases, attempts);
  } catch (const EnvironmentError& error) {
    supervisor_.reset();
    entry.stop(kStopped, error);
    if (!firstStop_) firstStop_ = error;
  }
  entry.environment = whole.environment;
  entry.cases.assign(cases.begin(), cases.end());
  if ((entry.xids = whole.xids)) {
    std::erase_if(*entry.xids,
                  [&](const XidEvent& event) { return !event.caseId.starts_with(probe + '.'); });
  }
  const auto now = std::chrono::steady_clock::now();
  entry.durationMs = 1000 * Seconds(now - start).count();
  finalVerdict_.settle(entry);

  const bool wentWell = noneApplies(entry) || entry.verdict() == RunVerdict::kPass;
  // Whatever a wrong kernel has left in its process must not reach the next entry.
  if (!wentWell && supervisor_) supervisor_->dismissWorker();
  // The machine may go down, but a report takes too long to write after every entry.
  constexpr Seconds kInterval{5};
  unsavedSince_ = unsavedSince_.value_or(start);
  if (!wentWell || now - *unsavedSince_ > kInterval) saveUnfinished();
  return entry;
}

void CtestRun::pause() {
  supervisor_.reset();
  if (unsavedSince_) saveUnfinished();
}

Report CtestRun::finish() {
  supervisor_.reset();
  journal_.catchUp();
  Report report = wholeReport();
  if (report.cases.empty()) {
    report.stopReason = settings_.offline && folder_.anEntryStarted()
                            ? "Every chosen probe needs a GPU, and there is none."
                            : "CTest started no probe's entry.";
  }
  writeReport(folder_.reportPath(), report);
  unsavedSince_.reset();
  if (!firstStop_) file_.replace("");
  return report;
}

Report CtestRun::wholeReport() const {
  Report report = journal_.report;
  report.settings.ctestSelection = selection_;
  report.durationMs = 1000 * folder_.timeSinceSetUp().count();
  // With a selection, the entries that CTest started are the ones that it chose.
  if (!selection_.empty()) {
    std::erase_if(report.probes,
                  [&](const auto& probe) { return !folder_.hasStarted(probe.first); });
    std::erase_if(report.cases, [&](const CaseResult& planned) {
      return !report.probes.contains(planned.fullProbeName());
    });
  }
  finalVerdict_.settle(report);
  if (firstStop_) {
    report.stop(kStopped, *firstStop_);
    return report;
  }
  for (CaseResult& result : report.cases) {
    if (result.cause == Cause::kNotReached) markUnreached(result);
  }
  return report;
}

void CtestRun::saveUnfinished() {
  Report report = wholeReport();
  if (report.stopReason.empty()) report.stopReason = kUnmerged;
  writeReport(folder_.reportPath(), report);
  unsavedSince_.reset();
}

bool noneApplies(const Report& entry) {
  return entry.stopReason.empty() && entry.count(Verdict::kUnsupported) == entry.cases.size();
}

}  // namespace gb10
