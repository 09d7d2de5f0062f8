#pragma once

#include <string>

#include "reports/report.h"
#include "tools/cli/command.h"

namespace gb10 {

Exit exitOf(RunVerdict verdict);

/// Prints a report's summary and where it is, and gives the exit status of its verdict.
Exit announce(const Report& report, const std::string& path);

}  // namespace gb10
