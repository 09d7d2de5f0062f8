#pragma once

#include <functional>
#include <string>

#include "reports/journal.h"
#include "support/process.h"
#include "tools/runner/request.h"

namespace gb10 {

struct WorkerEnd {
  ExitStatus status;
  /// In words, or empty.
  std::string missedDeadline;
  /// It outlived SIGKILL, so the driver is stuck.
  bool isStuck = false;
  /// The end of what it printed.
  std::string lastWords;

  bool timedOut() const { return !missedDeadline.empty(); }
  bool isClean() const { return status.code == 0 && !timedOut(); }
  /// "the worker ended with signal 11 (Segmentation fault)".
  std::string describe() const;
};

/// Runs gb10-cts-suites until it ends, misses a deadline or the run is interrupted, and keeps
/// `journal` up with it. `onProgress` is called many times a second.
WorkerEnd runWorker(const WorkerRequest& request, JournalReader& journal,
                    const std::function<void()>& onProgress = {});

}  // namespace gb10
