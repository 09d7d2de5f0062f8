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

}  // namespace

ReportPlace placeOfReport(const std::string& path) {
  if (path == "-" || isStream(path)) return {};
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
  ReportPlace place = placeOfReport(path);
  place.path = withTilde(place.path);
  std::fputs(textOf(summaryOf(report, place), inColour).c_str(), stream);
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

void announceFullReplay(const Report& report, const RunSettings& given) {
  const auto failed = std::ranges::find(report.cases, Verdict::kFail, &CaseResult::verdict);
  if (failed == report.cases.end() || withoutFolders(given) != withoutFolders(report.settings))
    return;
  Report local{.settings = given, .probes = report.probes};
  for (std::string* const path : {&local.settings.ptxas, &local.settings.ssmLibrary})
    *path = withTilde(*path);
  for (std::string& path : local.settings.probes) path = withTilde(path);
  const std::string command = separateReplayCommand(local, *failed);
  const bool namesOwner = redacted(command) != withoutSecrets(command);
  if (namesOwner || command == separateReplayCommand(report, *failed)) return;
  printTo(stderr,
          "A report leaves out the folders of your files. With them, the first replay is:\n  {}\n",
          command);
}

Exit exitOf(RunVerdict verdict) {
  switch (verdict) {
    case RunVerdict::kPass: return Exit::kPass;
    case RunVerdict::kFail: return Exit::kFail;
    default: return Exit::kIncomplete;
  }
}

}  // namespace gb10
