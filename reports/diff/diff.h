// Compares two reports case by case, for `diff` and `nightly`. It tells a change for the worse from
// one that the runs' options, other work or another product explain.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/health/speed_diff.h"
#include "reports/render/groups.h"
#include "reports/report.h"

namespace gb10 {

/// What became of a case between two reports, in the order in which a diff shows it.
enum class Change {
  kRegression,
  /// The new run should have checked it, and did not.
  kNotRun,
  /// The old run should have checked it, and did not, so a regression could be hidden.
  kNotCompared,
  kFix,
  /// Neither worse nor better: another end, verdict, limit or recorded fact.
  kObservation,
  kNew,
  /// The new run would have taken it, had it existed.
  kMissing,
  /// The new run's options leave it out.
  kNotSelected,
  /// The old run's options left it out.
  kNewlySelected
};
constexpr size_t kChangeKinds = static_cast<size_t>(Change::kNewlySelected) + 1;

/// What a GPU may have of another's hardware without having lost any. The firmware and the kernel
/// keep a little of a GB10's memory, and not always as much.
constexpr std::pair<const char*, double> kLeastShareOfHardware[] = {{"multiprocessors", 1.0},
                                                                    {"memory_gib", 0.95}};

struct FactChange {
  std::string name;
  std::optional<std::string> before;
  std::optional<std::string> after;

  /// "driver.version: 580.95.05 -> 595.45.04".
  std::string text() const;
};

/// How two reports differ. Of times and measurements it has only the figures of health.
/// It points into both of them.
struct ReportDiff {
  std::vector<FactChange> environment;
  /// How many cases were compiled to other code.
  size_t rebuiltCases = 0;
  std::array<CaseGroups, kChangeKinds> changes;
  SpeedDiff speeds;
  /// Hardware that the GPU has lost.
  std::vector<std::string> losses;
  /// Those that no case explains, and that the old run did not have.
  std::set<uint64_t> newXids;
  size_t unchanged = 0;
  bool isNewRunIncomplete = false;

  const CaseGroups& of(Change change) const { return changes[static_cast<size_t>(change)]; }
  CaseGroups& of(Change change) { return changes[static_cast<size_t>(change)]; }

  /// A regression fails. Anything that could hide one makes the comparison incomplete.
  RunVerdict verdict() const;
};

/// Two reports with the same answer are of one product, where any step for the worse is a
/// regression.
std::string productOf(const Report& report);

ReportDiff diffReports(const Report& before, const Report& after);

/// "pass", "observed, ok, against the expectation" or "fail, fault at sync (CUDA_ERROR_...)".
std::string stateOf(const CaseResult& result);
bool isAsExpected(const CaseResult& result);

/// These have one line for each group. `everyCase` lists all their ids too.
std::string describeDiff(const ReportDiff& diff, bool everyCase);
std::string diffMarkdown(const ReportDiff& diff, bool everyCase);
/// reports/schema/diff.schema.json describes it.
std::string diffJson(const ReportDiff& diff);

}  // namespace gb10
