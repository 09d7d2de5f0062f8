#include "tools/nightly/night.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/diff/diff.h"
#include "reports/health/speed_history.h"
#include "reports/render/case_text.h"
#include "reports/render/details.h"
#include "reports/render/escape.h"
#include "reports/render/outage_text.h"
#include "reports/render/render.h"
#include "reports/render/summary.h"
#include "reports/report_file.h"
#include "reports/xids.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text_file.h"
#include "tools/nightly/baseline.h"
#include "tools/nightly/boots.h"
#include "tools/nightly/metrics.h"
#include "tools/nightly/speed_log.h"
#include "tools/runner/journal_file.h"
#include "tools/runner/run.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOnSharedHistory =
    "This history is another machine's, so the night is compared with nothing. If two machines "
    "share it, as with a home folder on NFS, give each a --history of its own. If this machine has "
    "replaced the other, or has a new GPU or a new system, give --accept.\n";

NightStatus statusOf(RunVerdict verdict) {
  if (verdict == RunVerdict::kPass) return NightStatus::kGood;
  return verdict == RunVerdict::kFail ? NightStatus::kFail : NightStatus::kIncomplete;
}

NightStatus statusOfExit(int exit) {
  return exit >= 0 && exit <= 3 ? static_cast<NightStatus>(exit) : NightStatus::kIncomplete;
}

/// What is wrong with a night besides its results, or nothing.
std::string objectionTo(const Report& report, const Baseline& baseline,
                        const NightsSpeeds& speeds) {
  if (!baseline.formerGpu().empty()) {
    return fmt::format(
        "This history is of {}, and tonight's GPU is {}. A driver that no longer knows a GPU gives "
        "it another name. If the change is meant, give --accept.\n",
        oneLine(baseline.formerGpu(), 200), oneLine(describeDevice(report), 200));
  }
  if (speeds.nightsUnjudged <= kMostNightsUnjudged) return {};
  return fmt::format(
      "Other work has kept the speeds from being judged for {} nights in a row, so a fault could "
      "go unseen. Stop it for one night, or leave the speeds out with: -- --filter '*-health/*'\n",
      speeds.nightsUnjudged);
}

/// A night whose run has ended.
class Night {
 public:
  Night(const History& history, const NightOptions& options, std::string name, NightStatus ofRun)
      : history_(history),
        options_(options),
        name_(std::move(name)),
        folder_(history.pathOf(name_)),
        status_(ofRun) {}

  /// It may be done again after a kill, with the same result.
  NightResult conclude(bool accepts) {
    std::optional<Report> report;
    attempt([&] {
      if (fs::exists(folder_ / "report.json")) report = readReport(folder_ / "report.json");
    });
    note(report ? statusOf(report->verdict()) : NightStatus::kIncomplete);
    attempt([&] { addOutage(report); });
    if (report) {
      attempt([&] { render(*report); });
      const bool wasBusy =
          std::ranges::count(report->cases, HealthState::kBusy, &CaseResult::health) > 0;
      attempt([&] { compare(*report, accepts && !wasBusy && status_ == NightStatus::kGood); });
      attempt([&] { summarise(*report); });
      printTo(stdout, "\n{}\n", comparison_);
      if (accepts && wasBusy) printTo(stdout, "A busy night cannot be accepted.\n");
    }

    history_.recordNight(name_, status_);
    forgetBoots(history_);
    printTo(stdout, "Night of {}: {}.\n", name_, nameOf(status_));
    return {folder_, status_,
            metricsOf(history_, status_, report ? &*report : nullptr,
                      report ? report->settings.label : options_.label)};
  }

 private:
  /// The first cause stands: a later step can only turn a good night bad.
  void note(NightStatus status) {
    if (status_ == NightStatus::kGood) status_ = status;
  }

  /// Whatever goes wrong in a step, the night is recorded.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      printTo(stderr, "gb10-cts: {}\n", error.what());
      note(dynamic_cast<const InputError*>(&error) != nullptr ? NightStatus::kBadInput
                                                              : NightStatus::kIncomplete);
    }
  }

  void addOutage(std::optional<Report>& report) const {
    std::optional<BootLog> outage = outageOf(history_, name_);
    if (!outage) return;
    if (!report) {
      for (const std::string& line : outageLines(*outage)) printTo(stdout, "{}\n", line);
      return;
    }
    report->outage = std::move(outage);
    writeReport(folder_ / "report.json", *report);
  }

  void render(const Report& report) const {
    writeTextFile(folder_ / "report.md", renderMarkdown(report));
    writeTextFile(folder_ / "report.html", renderHtml(report, {"report.json"}));
    writeTextFile(folder_ / "junit.xml", renderJunit(report));
  }

  /// The run's own summary knows nothing of the comparison, and says where the folder lies, which
  /// may be uploaded.
  void summarise(const Report& report) const {
    Summary summary = summaryOf(report);
    if (report.verdict() == RunVerdict::kPass && exitStatusOf(status_) != 0)
      summary.nextStep =
          "The run passed, but the night is not good. Read its comparison with the earlier nights.";
    const std::string above = options_.showsDetails ? detailsText(report) : troubleText(report);
    const std::string text =
        (above.empty() ? "" : withoutControls(above.substr(1)) + '\n') + textOf(summary);
    printTo(stdout, "{}", text);
    writeTextFile(folder_ / "summary.txt", text);
  }

  void compare(const Report& report, bool accepts) {
    Tenancy tenancy(history_);
    if (tenancy.isStrangers(name_) && !accepts) {
      comparison_ = kOnSharedHistory;
      writeTextFile(folder_ / "diff.txt", comparison_);
      return note(NightStatus::kFail);
    }
    std::optional<Baseline> baseline;
    try {
      baseline.emplace(history_, name_, report);
    } catch (const InputError& error) {
      if (!accepts) {
        throw InputError(fmt::format(
            "the baseline is lost: {}. Use --accept to start anew from tonight", error.what()));
      }
    }
    const NightsSpeeds speeds = logSpeeds(history_, name_, report, accepts);
    const Report* const earlier = baseline ? baseline->report() : nullptr;
    ReportDiff diff = earlier != nullptr ? diffReports(*earlier, report)
                                         : ReportDiff{.newXids = unexplainedXidsOf(report)};
    diff.speeds = speeds.diff;
    const std::string objection = accepts ? "" : objectionTo(report, *baseline, speeds);
    if (earlier != nullptr) {
      const std::string good = history_.lastGoodNight();
      comparison_ =
          fmt::format("Compared with the nights {}:\n", good.empty() ? "so far" : "since " + good);
    } else if (objection.empty()) {
      comparison_ = "There is no earlier night to compare with.\n";
    }
    if (earlier != nullptr || diff.verdict() != RunVerdict::kPass)
      comparison_ += describeDiff(diff, false);
    comparison_ += objection;
    writeTextFile(folder_ / "diff.txt", comparison_);
    if (accepts) {
      Baseline::accept(history_, report, earlier);
      return tenancy.handTo(options_.machine);
    }

    if (!objection.empty()) note(NightStatus::kFail);
    note(statusOf(diff.verdict()));
    baseline->advance(report);
    if (!diff.speeds.whyNotCompared.empty()) note(NightStatus::kBusy);
  }

  const History& history_;
  const NightOptions& options_;
  std::string name_;
  Path folder_;
  NightStatus status_;
  std::string comparison_;
};

/// Writes the report of a night that cannot be resumed, as after an upgrade of the driver.
NightStatus salvage(const Path& report) {
  try {
    const auto salvaged =
        salvageReport(JournalFile::beside(report), "The run stopped, and could not be resumed.");
    if (!salvaged) return NightStatus::kIncomplete;
    if (!fs::exists(report)) writeReport(report, *salvaged);
    // The owner's known issues are not at hand, and might list the failures.
    if (salvaged->count(Verdict::kFail) > 0 && salvaged->settings.knownIssues.empty())
      return NightStatus::kFail;
  } catch (const InputError&) {
    printTo(stderr, "It left no results.\n");
  }
  return NightStatus::kIncomplete;
}

struct BrokenNight {
  NightResult result;
  /// If not, nothing has run tonight yet.
  bool wasResumed = false;
};

/// A case that takes the machine down would do so every night. Finishing that night names the case.
BrokenNight finishBrokenNight(const History& history, const std::string& name,
                              const NightOptions& options, const RunSuite& runSuite) {
  const Path folder = history.pathOf(name);
  const Path report = folder / "report.json";
  NightStatus status = NightStatus::kGood;
  const Tenancy tenancy(history);
  const bool isUnfinished = !fs::exists(report) || fs::exists(JournalFile::beside(report));
  // No report may hold the results of two machines.
  if (isUnfinished && !tenancy.isStrangers(name) && !tenancy.excludes(options.machine)) {
    printTo(stderr, "The night of {} did not end. Finishing it instead of starting another.\n",
            name);
    noteBoot(history, name);
    status = statusOfExit(runSuite(folder, /*resumes=*/true));
    if (status != NightStatus::kBadInput)
      return {Night(history, options, name, status).conclude(options.accepts), true};
  }
  if (isUnfinished) status = salvage(report);
  return {Night(history, options, name, status).conclude(/*accepts=*/false)};
}

}  // namespace

NightResult runNight(const NightOptions& options, const RunSuite& runSuite) {
  const History history(options.history);
  const Path metrics = options.metrics.empty() ? history.pathOf("gb10-cts.prom") : options.metrics;
  claimMetricsFile(metrics);
  const std::string unfinished = history.unfinishedNight();
  std::optional<BrokenNight> broken;
  if (!unfinished.empty()) broken = finishBrokenNight(history, unfinished, options, runSuite);
  NightResult result = broken ? broken->result : NightResult();
  if (!broken || !broken->wasResumed) {
    const std::string name = history.beginNight();
    Tenancy(history).noteNight(name, options.machine);
    noteBoot(history, name);
    const int exit = runSuite(history.pathOf(name), /*resumes=*/false);
    const NightResult tonight =
        Night(history, options, name, statusOfExit(exit)).conclude(options.accepts);
    if (broken && exitStatusOf(result.status) != 0) {
      printTo(stdout, "The exit status is that of the night of {}: {}.\n", unfinished,
              nameOf(result.status));
    } else {
      result = tonight;
    }
  }
  writeFileAtomically(metrics, result.metrics);
  history.dropOldNights(options.keep, unfinished);
  return result;
}

}  // namespace gb10
