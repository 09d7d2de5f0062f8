// The commands that the terminal and the page give a reader to run.
#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// Where a report lies, which it does not say itself.
struct ReportPlace {
  /// Empty if it is in no file.
  std::string path;
  /// The journal of its run is still beside it.
  bool hasJournal = false;
};

/// Runs one case again. It writes a report of its own, and so leaves the run's report and journal.
std::string separateReplayCommand(const Report& report, const CaseResult& result);
/// Makes the text for a bug from what that wrote.
std::string renderReplayCommand();
/// Makes it from the report at `path`.
std::string renderIssueCommand(const std::string& path);
/// Goes on with a run that stopped early. Empty if there is nothing to go on with.
std::string resumeCommand(const Report& report, const ReportPlace& place);

}  // namespace gb10
