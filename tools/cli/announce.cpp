#include "tools/cli/announce.h"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include "reports/render/details.h"
#include "reports/render/summary.h"
#include "support/files.h"
#include "support/redaction.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/runner/journal_file.h"

namespace gb10 {
namespace {

/// Logs get pasted into issues, and a home folder names its owner.
std::string withTilde(const std::string& path) {
  const std::string home = environmentVariable("HOME").value_or("/") + '/';
  return path.starts_with(home) ? "~/" + path.substr(home.size()) : path;
}

ReportPlace shownPlaceOf(const std::string& path) {
  ReportPlace place = placeOfReport(path);
  place.path = withTilde(place.path);
  return place;
}

}  // namespace

ReportPlace placeOfReport(const std::string& path) {
  if (path.empty() || path == "-" || isStream(path)) return {};
  std::error_code absent;
  const uintmax_t bytes = std::filesystem::file_size(JournalFile::beside(path), absent);
  return {path, !absent && bytes > 0};
}

void printFindings(const Report& report, const std::string& path, bool withDetails) {
  std::FILE* const stream = isStandardOutput(path) ? stderr : stdout;
  const std::string above = withDetails ? detailsText(report) : troubleText(report);
  if (!above.empty()) printTo(stream, "{}\n", above.substr(1));
  // https://no-color.org
  const bool inColour = isatty(fileno(stream)) != 0 && !environmentVariable("NO_COLOR") &&
                        environmentVariable("TERM").value_or("dumb") != "dumb";
  std::fputs(textOf(summaryOf(report, shownPlaceOf(path)), inColour).c_str(), stream);
}

Exit announce(const Report& report, const std::string& path, bool withDetails) {
  printFindings(report, path, withDetails);
  std::fflush(stdout);
  // A terminal shows the summary's last line already.
  if (!report.stopReason.empty() && isatty(STDOUT_FILENO) == 0) {
    printTo(stderr, "gb10-cts: {}\n", report.stopText());
  }
  if (path != "-") printTo(stderr, "The report is {}\n", withTilde(path));
  return exitOf(report.verdict());
}

void announceFullReplay(const Report& report, const RunSettings& given, const std::string& path) {
  if (withoutFolders(given) != withoutFolders(report.settings)) return;
  Report local{.stopReason = report.stopReason, .settings = given, .probes = report.probes};
  for (std::string* const file :
       {&local.settings.ptxas, &local.settings.ssmLibrary, &local.settings.knownIssues})
    *file = withTilde(*file);
  for (std::string& file : local.settings.probes) file = withTilde(file);
  const auto offer = [&](std::string_view what, const auto& commandOf) {
    const std::string command = commandOf(local);
    const bool namesOwner = redacted(command) != withoutSecrets(command);
    if (namesOwner || command == commandOf(report)) return;
    printTo(stderr, "A report leaves out the folders of your files. With them, {} is:\n  {}\n",
            what, command);
  };
  const auto failed = std::ranges::find(report.cases, Verdict::kFail, &CaseResult::verdict);
  if (failed != report.cases.end())
    offer("the first replay",
          [&](const Report& run) { return separateReplayCommand(run, *failed); });
  offer("the way to go on",
        [&](const Report& run) { return resumeCommand(run, shownPlaceOf(path)); });
}

Exit exitOf(RunVerdict verdict) {
  switch (verdict) {
    case RunVerdict::kPass: return Exit::kPass;
    case RunVerdict::kFail: return Exit::kFail;
    default: return Exit::kIncomplete;
  }
}

}  // namespace gb10
