// The supervisor's side of a run. It has a worker write the plan, starts workers until each case
// has a result in the journal, and writes the report. It never opens the driver, so it outlives
// whatever a case does.
#pragma once

#include <optional>

#include "reports/report.h"
#include "support/files.h"

namespace gb10 {

enum class RunMode {
  kFresh,
  /// Takes up the run whose journal lies beside the report.
  kResume
};

/// Runs the cases and writes the report. The journal stays if the run stopped early.
Report runAndReport(RunSettings settings, const Path& reportPath, RunMode mode = RunMode::kFresh,
                    const Path& captureFolder = {});

/// What a journal holds of a run that will not be finished, or nothing if it has no plan.
std::optional<Report> salvageReport(const Path& journalPath, const std::string& stopReason);

}  // namespace gb10
