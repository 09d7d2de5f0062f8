#include "tools/nightly/night.h"

#include <fmt/core.h>

#include "reports/diff/diff.h"
#include "reports/render/render.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text_file.h"
#include "tools/nightly/baseline.h"
#include "tools/nightly/speed_log.h"
#include "tools/runner/journal_file.h"
#include "tools/runner/run.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

NightStatus statusOf(RunVerdict verdict) {
  if (verdict == RunVerdict::kPass) return NightStatus::kGood;
  return verdict == RunVerdict::kFail ? NightStatus::kFail : NightStatus::kIncomplete;
}

NightStatus statusOfExit(int exit) {
  return exit >= 0 && exit <= 3 ? static_cast<NightStatus>(exit) : NightStatus::kIncomplete;
}

/// A night whose run has ended.
class Night {
 public:
  Night(const History& history, std::string name, NightStatus ofRun)
      : history_(history), name_(std::move(name)), folder_(history.pathOf(name_)), status_(ofRun) {}

  /// It may be done again after a kill, with the same result.
  NightResult conclude(bool accepts) {
    printTo(stdout, "{}", readFileIfAny(folder_ / "summary.txt"));
    std::optional<Report> report;
    attempt([&] {
      if (fs::exists(folder_ / "report.json")) report = readReport(folder_ / "report.json");
    });
    note(report ? statusOf(report->verdict()) : NightStatus::kIncomplete);
    if (report) {
      attempt([&] { render(*report); });
      const bool wasBusy = report->health && report->health->state == HealthState::kBusy;
      if (accepts && wasBusy) printTo(stdout, "\nA busy night cannot be accepted.\n");
      attempt([&] { compare(*report, accepts && !wasBusy && status_ == NightStatus::kGood); });
    }

    history_.recordNight(name_, status_);
    printTo(stdout, "Night of {}: {}.\n", name_, nameOf(status_));
    return {folder_, status_};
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

  void render(const Report& report) const {
    writeTextFile(folder_ / "report.md", renderMarkdown(report));
    writeTextFile(folder_ / "report.html", renderHtml(report));
    writeTextFile(folder_ / "junit.xml", renderJunit(report));
  }

  void compare(const Report& report, bool accepts) {
    std::optional<Baseline> baseline;
    try {
      baseline.emplace(history_, name_, report);
    } catch (const InputError& error) {
      if (!accepts) {
        throw InputError(fmt::format(
            "the baseline is lost: {}. Use --accept to start anew from tonight", error.what()));
      }
    }
    const SpeedDiff speeds = logSpeeds(history_, name_, report, accepts);
    std::string text = "There is no earlier night to compare with.\n";
    if (baseline && baseline->report() != nullptr) {
      ReportDiff diff = diffReports(*baseline->report(), report);
      diff.speeds = speeds;
      const std::string good = history_.targetOf("last-good");
      text = fmt::format("Compared with the nights {}:\n{}",
                         good.empty() ? "so far" : "since " + good, describeDiff(diff, false));
      if (!accepts) note(statusOf(diff.verdict()));
    }
    writeTextFile(folder_ / "diff.txt", text);
    printTo(stdout, "\n{}\n", text);
    if (accepts) {
      Baseline::accept(history_, report);
    } else {
      baseline->advance(report);
    }
    if (!accepts && !speeds.whyNotCompared.empty()) note(NightStatus::kBusy);
  }

  const History& history_;
  std::string name_;
  Path folder_;
  NightStatus status_;
};

/// A case that takes the machine down would do so every night. Finishing that night names the case.
/// Gives nothing if the night needed no more of the GPU, so that a new one should follow.
std::optional<NightResult> finishBrokenNight(const History& history, const std::string& name,
                                             const NightOptions& options,
                                             const RunSuite& runSuite) {
  const Path folder = history.pathOf(name);
  const Path report = folder / "report.json";
  const Path journal = JournalFile::beside(report);
  NightStatus status = NightStatus::kGood;
  if (!fs::exists(report) || fs::exists(journal)) {
    printTo(stderr, "The night of {} did not end. Finishing it instead of starting another.\n",
            name);
    status = statusOfExit(runSuite(folder, /*resumes=*/true));
    if (status != NightStatus::kBadInput)
      return Night(history, name, status).conclude(options.accepts);
    status = NightStatus::kIncomplete;
    try {
      const auto salvaged = salvageReport(journal, "The run stopped, and could not be resumed.");
      if (salvaged && !fs::exists(report)) writeReport(report, *salvaged);
    } catch (const InputError&) {
      printTo(stderr, "It left no results.\n");
    }
  }
  Night(history, name, status).conclude(/*accepts=*/false);
  return std::nullopt;
}

}  // namespace

NightResult runNight(const NightOptions& options, const RunSuite& runSuite) {
  const History history(options.history);
  std::optional<NightResult> result;
  if (const std::string broken = history.unfinishedNight(); !broken.empty()) {
    result = finishBrokenNight(history, broken, options, runSuite);
  }
  if (!result) {
    const std::string name = history.beginNight();
    const int exit = runSuite(history.pathOf(name), /*resumes=*/false);
    result = Night(history, name, statusOfExit(exit)).conclude(options.accepts);
  }
  history.dropOldNights(options.keep);
  return *result;
}

}  // namespace gb10
