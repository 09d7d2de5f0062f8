#include "tools/cli/announce.h"

#include <fmt/core.h>
#include <unistd.h>

#include "reports/render/summary.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// Logs get pasted into issues, and a home folder names its owner.
std::string withTilde(const std::string& path) {
  const std::string home = environmentVariable("HOME").value_or("/") + '/';
  return path.starts_with(home) ? "~/" + path.substr(home.size()) : path;
}

}  // namespace

Exit announce(const Report& report, const std::string& path) {
  std::fputs(summaryText(report).c_str(), path == "/dev/stdout" ? stderr : stdout);
  std::fflush(stdout);
  // A terminal shows the summary's last line already.
  const bool repeats = !report.stopReason.empty() && isatty(STDOUT_FILENO) == 0;
  const std::string cause = repeats ? "gb10-cts: " + report.stopReason + '\n' : "";
  std::fputs(fmt::format("{}The report is {}\n", cause, withTilde(path)).c_str(), stderr);
  switch (report.verdict()) {
    case RunVerdict::kPass: return Exit::kPass;
    case RunVerdict::kFail: return Exit::kFail;
    default: return Exit::kIncomplete;
  }
}

}  // namespace gb10
