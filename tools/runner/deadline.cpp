#include "tools/runner/deadline.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace gb10 {

std::string Deadline::check(const JournalReader& journal) {
  const auto now = std::chrono::steady_clock::now();
  const Seconds elapsed = now - std::exchange(lastCheck_, now);
  if (std::exchange(signsOfLife_, journal.signsOfLife) != journal.signsOfLife) {
    inDriver_ = onHost_ = {};
    return {};
  }
  (journal.inFlight && journal.waitsForDriver ? inDriver_ : onHost_) += elapsed;
  if (inDriver_ > caseTimeout_)
    return fmt::format("no result in {} s (--timeout)", caseTimeout_.count());
  // A formula of a probe file fills a mebibyte in well under a second.
  const Seconds hostTimeout =
      std::clamp(10 * caseTimeout_, Seconds(10), std::max(Seconds(120), caseTimeout_)) +
      Seconds(journal.inFlight ? journal.hostMebibytes : 0);
  if (onHost_ <= hostTimeout) return {};
  return fmt::format("no result after {} s of work on the host", hostTimeout.count());
}

}  // namespace gb10
