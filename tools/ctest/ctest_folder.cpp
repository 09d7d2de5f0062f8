#include "tools/ctest/ctest_folder.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

#include "reports/merge.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/ctest/ctest_process.h"
#include "tools/runner/journal_file.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPlan = "plan.json";
constexpr const char* kOwner = "ctest";
constexpr const char* kOfflineMark = "offline";
constexpr const char* kTroubleMark = "trouble";
constexpr const char* kUnmerged = "CTest did not reach the entry that merges the results.";

Seconds ageOf(const Path& file) {
  return fs::file_time_type::clock::now() - fs::last_write_time(file);
}

}  // namespace

CtestFolder::CtestFolder(const Path& folder)
    : root_(fs::canonical(folder)),
      work_(root_ / "Testing" / "gb10-cts"),
      wasSetUp_(readFileIfAny(work_ / kOwner) == ctestIdentity()) {}

void CtestFolder::clear() const {
  // Under --repeat the set-up runs several times, and the report is then this run's own.
  if (wasSetUp_ && !anEntryStarted()) return;
  if (fs::exists(reportPath()) &&
      !contains(asText(MappedFile(reportPath()).bytes()), "\"gb10-cts\"")) {
    throw InputError(reportPath().string() +
                     " is not a report of gb10-cts, and would be replaced. Move it away");
  }
  fs::remove_all(work_);
  fs::create_directories(work_);
  if (fs::exists(reportPath())) fs::rename(reportPath(), work_ / "previous-report.json");
}

void CtestFolder::begin(const Report& plan) const {
  writeReport(work_ / kPlan, plan);
  if (plan.settings.offline) writeFileAtomically(work_ / kOfflineMark, "");
  writeFileAtomically(work_ / kOwner, ctestIdentity());
  Report unmerged = plan;
  if (unmerged.stopReason.empty()) unmerged.stopReason = kUnmerged;
  writeReport(reportPath(), unmerged);
}

bool CtestFolder::isOffline() const { return fs::exists(work_ / kOfflineMark); }

Path CtestFolder::startEntry(const std::string& probe) const {
  const Path part = partPath(probe, ".json");
  // Without the set-up, another run's attempts would be taken for this one's.
  if (!wasSetUp_) fs::remove(JournalFile::beside(part));
  writeFileAtomically(partPath(probe, ".started"), "", Durability::kUnsynced);
  return part;
}

void CtestFolder::endEntry(bool wentWell) const {
  constexpr Seconds kInterval{5};
  if (!wasSetUp_) return;
  if (!wentWell) writeFileAtomically(work_ / kTroubleMark, "", Durability::kUnsynced);
  // Entries that run side by side take turns, or an older view could replace a newer one.
  const Descriptor lock(open((work_ / kPlan).c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  if (!fs::exists(work_ / kTroubleMark) && ageOf(reportPath()) < kInterval) return;
  Report report = fillPlanWithParts();
  if (report.stopReason.empty()) report.stopReason = kUnmerged;
  writeReport(reportPath(), report);
}

Report CtestFolder::fillPlanWithParts() const {
  Report plan = readReport(work_ / kPlan);
  // With a selection, the entries that CTest started are the ones that it chose.
  if (!plan.settings.ctestSelection.empty() && plan.stopReason.empty()) {
    std::erase_if(plan.probes, [&](const auto& probe) {
      return !fs::exists(partPath(probe.first, ".started"));
    });
    std::erase_if(plan.cases, [&](const CaseResult& planned) {
      return !plan.probes.contains(planned.fullProbeName());
    });
  }
  std::vector<Report> parts;
  for (const auto& [name, probe] : plan.probes) {
    if (!fs::exists(partPath(name, ".json"))) continue;
    parts.push_back(readReport(partPath(name, ".json")));
    plan.settings.repeat = std::max(plan.settings.repeat, parts.back().settings.repeat);
  }
  fillPlan(plan, parts);
  plan.durationMs = 1000 * ageOf(work_ / kPlan).count();
  return plan;
}

Report CtestFolder::merge() const {
  if (!wasSetUp_)
    throw InputError("report.setup has not run in this run of CTest, so there is no plan to fill");
  Report report = fillPlanWithParts();
  if (report.cases.empty()) {
    report.stopReason = report.settings.offline && anEntryStarted()
                            ? "Every chosen probe needs a GPU, and there is none."
                            : "CTest started no probe's entry.";
  }
  writeReport(reportPath(), report);
  return report;
}

bool CtestFolder::anEntryStarted() const {
  return std::ranges::any_of(fs::recursive_directory_iterator(work_), [](const auto& entry) {
    return entry.path().extension() == ".started";
  });
}

}  // namespace gb10
