// What the entries of cmake/CTestEntries.cmake run. Set-up writes the plan as an incomplete
// report; each probe's entry writes a report of its own; the merge fills the plan with them.

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/verdict/final_verdict.h"
#include "reports/merge.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/cli/announce.h"
#include "tools/options/case_options.h"
#include "tools/runner/ctest_selection.h"
#include "tools/runner/plan.h"
#include "tools/runner/run.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

RunSettings usersSettings() {
  RunSettings settings = settingsFromEnvironment();
  // CTest changes the working folder, but PWD still names the user's.
  if (!settings.knownIssues.empty()) {
    settings.knownIssues = Path(environmentVariable("PWD").value_or(".")) / settings.knownIssues;
  }
  return settings;
}

class CtestStep : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("STEP", step_, "NAME", "entries, setup, probe or merge");
    arguments.text("FOLDER", folder_, "DIR", "The folder that CTest runs in");
    arguments.text("PROBE", probe_, "NAME", "suite/Probe");
  }

  Exit run() override {
    if (step_ == "entries") return printEntries();
    if (step_ == "setup") return setUp();
    if (step_ == "probe") return runProbe();
    if (step_ == "merge") return merge();
    throw InputError(fmt::format("there is no step '{}'", step_));
  }

 private:
  Path reportPath() const { return fs::canonical(folder_) / "reports" / "report.json"; }
  Path workFolder() const { return Path(folder_) / "Testing" / "gb10-cts"; }
  Path planPath() const { return workFolder() / "plan.json"; }
  Path offlineMark() const { return workFolder() / "offline"; }
  Path partPath(const std::string& probe, const char* kind) const {
    return workFolder() / (probe + kind);
  }

  static Exit printEntries() {
    // With this file, `ctest -F` forgets an interrupted run's failures and can pass on nothing.
    fs::remove("Testing/Temporary/CTestCheckpoint.txt");
    const Report plan = makePlan({}).journal.report;
    std::string last;
    for (const CaseResult& planned : plan.cases) {
      const std::string name = planned.suite + '/' + planned.probe;
      if (std::exchange(last, name) == name) continue;
      fmt::print("{} {}\n", name, plan.probes.at(name).needsGpu ? "gpu" : "host");
    }
    return Exit::kPass;
  }

  Exit setUp() const {
    // Neither an earlier run's parts nor its verdict may pass for this run's.
    fs::remove_all(workFolder());
    fs::create_directories(workFolder());
    if (fs::exists(reportPath())) fs::rename(reportPath(), workFolder() / "previous-report.json");

    const GpuCheck check = checkGpuInTurn();
    RunSettings settings = usersSettings();
    // A mistake in the known issues is told once, and not by every entry.
    const FinalVerdict readable(settings);
    settings.ctestSelection = ctestSelection();
    settings.offline = check.mayGoOffline();
    Report plan = makePlan(settings).journal.report;
    for (CaseResult& planned : plan.cases) planned.reason = "Its CTest entry gave no result.";
    if (check.problem && !settings.offline)
      plan.stopReason = "Set-up failed: " + check.problem->message + '.';
    writeReport(planPath(), plan);
    const std::string failure = plan.stopReason;
    if (failure.empty()) plan.stopReason = "CTest did not reach the entry that merges the results.";
    writeReport(reportPath(), plan);
    if (!failure.empty()) throw EnvironmentError(failure);
    if (settings.offline) {
      writeFileAtomically(offlineMark(), "");
      fmt::print("There is no GPU, so this run is offline, for {}.\n", settings.target);
    }
    return Exit::kPass;
  }

  Exit runProbe() const {
    const std::vector<std::string> words = split(probe_, ' ');
    const std::string& name = words.at(0);
    const bool offline = fs::exists(offlineMark());
    writeFileAtomically(partPath(name, ".started"), "", Durability::kUnsynced);
    if (offline && words.at(1) == "gpu") {
      fmt::print("Skipped: there is no GPU.\n");
      return Exit::kSkippedEntry;
    }
    const Path path = partPath(name, ".json");
    RunSettings settings = usersSettings();
    settings.suites = {name.substr(0, name.find('/'))};
    settings.filter = name + ".*";
    settings.offline = offline;
    const Report report = runAndReport(settings, path, false);
    const Exit status = announce(report, path);
    const bool noneApplies = report.count(Verdict::kUnsupported) == report.cases.size();
    return status == Exit::kPass && noneApplies ? Exit::kSkippedEntry : status;
  }

  Exit merge() const {
    Report plan = readReport(planPath());
    // With a selection, the entries that CTest started are the ones that it chose.
    if (!plan.settings.ctestSelection.empty() && plan.stopReason.empty()) {
      std::erase_if(plan.probes, [&](const auto& probe) {
        return !fs::exists(partPath(probe.first, ".started"));
      });
      std::erase_if(plan.cases, [&](const CaseResult& planned) {
        return !plan.probes.contains(planned.suite + '/' + planned.probe);
      });
    }
    std::vector<Report> parts;
    for (const auto& [name, probe] : plan.probes) {
      if (fs::exists(partPath(name, ".json"))) parts.push_back(readReport(partPath(name, ".json")));
    }
    fillPlan(plan, parts);
    plan.durationMs = std::chrono::duration<double, std::milli>(fs::file_time_type::clock::now() -
                                                                fs::last_write_time(planPath()))
                          .count();
    const bool allWereSkipped = plan.cases.empty() && plan.settings.offline && anEntryStarted();
    if (plan.cases.empty()) {
      plan.stopReason = allWereSkipped ? "Every chosen probe needs a GPU, and there is none."
                                       : "CTest started no probe's entry.";
    }
    writeReport(reportPath(), plan);
    // A merge without its set-up must not find this run's plan.
    fs::remove(planPath());
    const Exit status = announce(plan, reportPath());
    return allWereSkipped ? Exit::kSkippedEntry : status;
  }

  bool anEntryStarted() const {
    return std::ranges::any_of(
        fs::recursive_directory_iterator(workFolder()),
        [](const auto& entry) { return entry.path().extension() == ".started"; });
  }

  std::string step_;
  std::string folder_ = ".";
  std::string probe_;
};

const bool kAdded = addCommand<CtestStep>("ctest-step", "");

}  // namespace
}  // namespace gb10
