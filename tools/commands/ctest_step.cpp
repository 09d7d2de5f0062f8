// What the entries of cmake/CTestEntries.cmake run.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "reports/report_file.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/announce.h"
#include "tools/ctest/ctest_folder.h"
#include "tools/ctest/ctest_process.h"
#include "tools/ctest/ctest_run.h"
#include "tools/ctest/step_server.h"
#include "tools/options/case_options.h"
#include "tools/runner/plan.h"
#include "tools/runner/run.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

RunSettings usersSettings() {
  RunSettings settings = settingsFromEnvironment();
  settings.label = checkedLabel(settings.label);
  // CTest changes the working folder, but PWD still names the user's.
  const Path folder = environmentVariable("PWD").value_or(".");
  if (!settings.knownIssues.empty()) settings.knownIssues = folder / settings.knownIssues;
  for (const std::string& path : split(environmentVariable("GB10_CTS_PROBES").value_or(""), ':'))
    settings.probes.push_back(folder / path);
  settings.withSuites = !settings.probes.empty();
  return settings;
}

Exit announceEntry(const Report& entry, const Path& path, const RunSettings& settings) {
  const Exit status = announce(entry, path);
  announceFullReplay(entry, settings, path);
  return noneApplies(entry) ? Exit::kSkippedEntry : status;
}

Exit announceWhole(const Report& report, const CtestFolder& folder) {
  const Exit status = announce(report, folder.reportPath());
  const bool allWereSkipped =
      report.cases.empty() && report.settings.offline && folder.anEntryStarted();
  return allWereSkipped ? Exit::kSkippedEntry : status;
}

// A request is one of these, or a probe's name.
constexpr const char* kMerge = "merge";
constexpr const char* kPause = "pause";

Exit ask(const CtestFolder& folder, const std::string& request) {
  const std::string selection = ctestSelection();
  std::optional<CtestRun> run;
  const auto pause = [&] {
    if (run) run->pause();
    run.reset();
  };
  const auto serve = [&](const std::string& asked) {
    if (asked == kPause) {
      pause();
      return Exit::kPass;
    }
    RunSettings settings = usersSettings();
    if (!run) run.emplace(folder, settings, selection);
    if (asked == kMerge) {
      const Report report = run->finish();
      run.reset();
      return announceWhole(report, folder);
    }
    const Report entry = run->runEntry(asked);
    settings.offline = entry.settings.offline;
    settings.repeat = entry.settings.repeat;
    return announceEntry(entry, folder.reportPath(), settings);
  };
  return askServer(folder.root(), request, {serve, pause});
}

class CtestStep : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("STEP", step_, "NAME", "entries, setup, probe, merge or summary");
    arguments.text("FOLDER", folder_, "DIR", "The folder that CTest runs in");
    arguments.text("PROBE", probe_, "NAME", "suite/Probe");
  }

  Exit run() override {
    if (step_ == "entries") return printEntries();
    if (step_ == "setup") return setUp();
    if (step_ == "probe") return runProbe();
    if (step_ == "merge") return merge();
    if (step_ == "summary") return summarize();
    throw InputError(fmt::format("there is no step '{}'", step_));
  }

 private:
  /// Each is a probe's name, where it runs, and its traits.
  static Exit printEntries() {
    // With this file, `ctest -F` forgets an interrupted run's failures and can pass on nothing.
    fs::remove("Testing/Temporary/CTestCheckpoint.txt");
    const RunSettings users = usersSettings();
    std::set<std::string> printed;
    const auto print = [&](const RunSettings& settings, std::string_view withoutGpu) {
      const Report plan = makePlan(settings).journal.report;
      for (const CaseResult& planned : plan.cases) {
        if ((settings.offline && !planned.isUsers) ||
            !printed.insert(planned.fullProbeName()).second)
          continue;
        const ProbeInfo& probe = plan.probeOf(planned);
        std::string words(probe.needsGpu ? "gpu" : withoutGpu);
        for (const Trait trait : probe.traits) words += fmt::format(" {}", nameOf(trait));
        printTo(stdout, "{} {}\n", planned.fullProbeName(), words);
      }
    };
    print({.withSuites = users.withSuites, .probes = users.probes}, "host");
    // A probe file has cases that stand in for its own where there is no GPU. A capture has none,
    // and the suites keep its plan from being empty.
    if (!users.probes.empty())
      print({.offline = true, .withSuites = true, .probes = users.probes}, "offline");
    return Exit::kPass;
  }

  Exit setUp() const {
    const CtestFolder folder(folder_);
    const Descriptor lock = folder.lock();
    // Neither an earlier run's results nor its verdict may pass for this run's.
    folder.clear();
    CtestRun::setUp(folder, usersSettings(), ctestSelection());
    return Exit::kPass;
  }

  Exit runProbe() const {
    const CtestFolder folder(folder_);
    interruptWhenCtestEnds();
    const std::vector<std::string> words = split(probe_, ' ');
    const std::string& name = words.at(0);
    folder.startEntry(name);
    if (folder.isOffline() && words.at(1) == "gpu") {
      printTo(stdout, "Skipped: there is no GPU.\n");
      return Exit::kSkippedEntry;
    }
    if (!folder.isOffline() && words.at(1) == "offline") {
      printTo(stdout, "Skipped: the probe file runs on the GPU.\n");
      return Exit::kSkippedEntry;
    }
    if (folder.wasSetUp()) return ask(folder, name);
    RunSettings settings = usersSettings();
    settings.filter = name + ".*";
    settings.offline = folder.isOffline();
    const Path path = folder.loneReportPath(name);
    return announceEntry(runAndReport(settings, path), path, settings);
  }

  Exit merge() const {
    const CtestFolder folder(folder_);
    if (!folder.wasSetUp())
      throw InputError(
          "report.setup has not run in this run of CTest, so there is no plan to fill");
    if (exists(folder.journalPath())) return ask(folder, kMerge);
    // The set-up has failed, or --repeat runs this step again.
    return announceWhole(readReport(folder.reportPath()), folder);
  }

  /// CTest runs this after any tests, also where none was the suite's.
  Exit summarize() const {
    const CtestFolder folder(folder_);
    if (!folder.wasSetUp()) return Exit::kPass;
    if (exists(folder.journalPath())) ask(folder, kPause);
    printFindings(readReport(folder.reportPath()), folder.reportPath());
    return Exit::kPass;
  }

  std::string step_;
  std::string folder_ = ".";
  std::string probe_;
};

const bool kAdded = addCommand<CtestStep>("ctest-step", "");

}  // namespace
}  // namespace gb10
