#pragma once

#include <string>

#include "reports/journal.h"
#include "support/process.h"

namespace gb10 {

/// How long a worker may stay silent. --timeout limits the time that a case waits for the driver.
/// The host's own work, such as compiling and filling buffers, has a longer limit of its own.
class Deadline {
 public:
  explicit Deadline(Seconds caseTimeout) : caseTimeout_(caseTimeout) {}

  /// Counts the time since the last call. Gives the limit that was passed, in words, or nothing.
  std::string check(const JournalReader& journal);

 private:
  Seconds caseTimeout_;
  std::chrono::steady_clock::time_point lastCheck_ = std::chrono::steady_clock::now();
  size_t signsOfLife_ = 0;
  Seconds inDriver_{};
  Seconds onHost_{};
};

}  // namespace gb10
