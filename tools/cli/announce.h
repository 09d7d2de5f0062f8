#pragma once

#include <string>

#include "reports/render/commands.h"
#include "reports/report.h"
#include "tools/cli/command.h"

namespace gb10 {

/// Gives commands that work here, where the report's own had to lose a file's folder.
void announceFullReplay(const Report& report, const RunSettings& given, const std::string& path);

Exit exitOf(RunVerdict verdict);

ReportPlace placeOfReport(const std::string& path);

/// Prints what went wrong, or all the details, and then the summary.
void printFindings(const Report& report, const std::string& path, bool withDetails = false);

/// Prints the same, and where the report is. Gives the exit status of its verdict.
Exit announce(const Report& report, const std::string& path, bool withDetails = false);

}  // namespace gb10
