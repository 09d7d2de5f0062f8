#pragma once

#include "reports/report.h"
#include "support/files.h"

namespace gb10 {

/// Plans a run, or takes up the one whose journal lies beside the report; runs it; and writes the
/// report. The journal, <report>.journal, stays only if the run stopped early.
Report runAndReport(RunSettings settings, const Path& reportPath, bool resume,
                    const Path& captureFolder = {});

}  // namespace gb10
