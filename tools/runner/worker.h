#pragma once

#include <functional>
#include <optional>
#include <string>

#include "reports/journal.h"
#include "support/files.h"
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

/// gb10-cts-suites, as the supervisor sees it. The process is killed when this goes out of scope.
class Worker {
 public:
  /// Has the request served, by the process that has stayed from the last one or by a new one. It
  /// returns when that is done, ends, misses a deadline or is interrupted, and keeps `journal` up
  /// with it. `onProgress` is called many times a second.
  WorkerEnd serve(const WorkerRequest& request, JournalReader& journal,
                  const std::function<void()>& onProgress = {});
  /// Whether a process has stayed, and waits for the next request.
  bool isWaiting();
  void dismiss() { child_.reset(); }

 private:
  TemporaryFolder folder_;
  std::optional<Child> child_;
};

}  // namespace gb10
