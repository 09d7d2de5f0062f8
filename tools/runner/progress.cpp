#include "tools/runner/progress.h"

#include <fmt/core.h>

#include "reports/health/telemetry.h"
#include "support/terminal.h"

namespace gb10 {
namespace {

constexpr const char* kClearLine = "\r\033[K";

}  // namespace

// A short run leaves no line in a log.
Progress::Progress()
    : isTerminal_(isatty(STDERR_FILENO) != 0),
      next_(std::chrono::steady_clock::now() + std::chrono::seconds(isTerminal_ ? 0 : 2)) {}

Progress::~Progress() {
  if (isTerminal_) std::fputs(kClearLine, stderr);
}

void Progress::show(const JournalReader& journal) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(isTerminal_ ? 100 : 5000);
  const CaseResult* const current = journal.inFlight ? &*journal.inFlight : journal.latest;
  std::string line = "Starting";
  if (journal.compilesDone < journal.compilesPlanned && !journal.inFlight) {
    line = fmt::format("[{}/{}] compiling kernels", journal.compilesDone, journal.compilesPlanned);
  } else if (current != nullptr) {
    line = withoutControls(fmt::format("[{}/{}] {}/{}", journal.results,
                                       journal.report.cases.size() * journal.report.settings.repeat,
                                       current->suite, current->probe));
  }
  if (journal.inFlight && journal.report.probeOf(*current).has(Trait::kSoak) &&
      !current->timeline.empty())
    line += ' ' + withoutControls(telemetry::describeMoment(current->timeline.back()));
  std::fputs((isTerminal_ ? kClearLine + line : line + '\n').c_str(), stderr);
}

}  // namespace gb10
