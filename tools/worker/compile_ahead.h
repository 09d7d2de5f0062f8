// Has each suite's kernels compiled before its first case. Cases leave most cores idle, so a helper
// process fills the disk cache for later suites meanwhile. It is no thread, because a compiler that
// crashed in it would be blamed on the case in flight. Nothing needs it, and only
// the cases that warm slowly wait for it.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "fixtures/probe/execution.h"
#include "reports/journal.h"
#include "support/files.h"
#include "support/process.h"
#include "tools/runner/request.h"

namespace gb10 {

class CompileAhead {
 public:
  CompileAhead(const WorkerRequest& request, std::vector<PlannedCase> cases, const Workbench& bench,
               JournalWriter& journal);

  /// Call it before each case.
  void reach(const Probe& probe);

 private:
  /// What is compiled at once: a suite's cases that warm slowly, or its others.
  using Group = std::pair<const Suite*, bool>;
  static Group groupOf(const Probe& probe) { return {&probe.suite, probe.spec().warmsSlowly}; }

  void compile(const std::vector<PlannedCase>& cases);
  void startHelper(WorkerRequest request);
  void signalHelper(int signal) const;
  void awaitHelper();

  std::vector<PlannedCase> cases_;
  const Workbench& bench_;
  JournalWriter& journal_;
  const Probe* current_ = nullptr;
  std::set<Group> uncompiled_;
  std::optional<TemporaryFolder> folder_;
  std::optional<Child> helper_;
};

/// What the helper does.
void fillCache(const WorkerRequest& request);

}  // namespace gb10
