#include "tools/runner/progress.h"

#include <fmt/core.h>

#include "reports/health/telemetry.h"
#include "support/terminal.h"

namespace gb10 {
namespace {

constexpr const char* kClearLine = "\r\033[K";

}  // namespace

Progress::Progress() : isTerminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (isTerminal_) std::fputs(kClearLine, stderr);
}

void Progress::show(const JournalReader& journal) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(isTerminal_ ? 100 : 5000);
  const CaseResult* const current = journal.inFlight ? &*journal.inFlight : journal.latest;
  std::string line = withoutControls(fmt::format(
      "[{}/{}] {}", journal.results, journal.report.cases.size() * journal.report.settings.repeat,
      current != nullptr ? current->suite + '/' + current->probe : "compiling"));
  if (journal.inFlight && current->probe == "Soak" && !current->timeline.empty())
    line += ' ' + withoutControls(telemetry::describeMoment(current->timeline.back()));
  std::fputs((isTerminal_ ? kClearLine + line : line + '\n').c_str(), stderr);
}

}  // namespace gb10
