#include "tools/worker/compile_ahead.h"

#include <csignal>
#include <utility>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>

#include "support/descriptor.h"

namespace gb10 {

CompileAhead::CompileAhead(const WorkerRequest& request, const std::vector<PlannedCase>& cases,
                           const Workbench& bench, JournalWriter& journal)
    : cases_(cases), bench_(bench), journal_(journal) {
  if (!request.prepares) return;
  for (const PlannedCase& planned : cases_) uncompiled_.insert(&planned.probe->suite);
  // Otherwise there is no time between the suites' first cases to compile in.
  if (bench.device && uncompiled_.size() > 1 && !GTEST_FLAG_GET(shuffle)) {
    startHelper(request);
  } else {
    uncompiled_.clear();
    compile(cases_);
  }
}

void CompileAhead::reach(const Probe& probe) {
  if (std::exchange(current_, &probe) == &probe) return;
  if (uncompiled_.erase(&probe.suite) > 0) {
    // Side by side, the two would compile the same kernels.
    signalHelper(SIGSTOP);
    std::vector<PlannedCase> cases;
    for (const PlannedCase& planned : cases_) {
      if (&planned.probe->suite == &probe.suite) cases.push_back(planned);
    }
    compile(cases);
  }
  signalHelper(probe.has(Trait::kNeedsQuietHost) ? SIGSTOP : SIGCONT);
}

void CompileAhead::compile(const std::vector<PlannedCase>& cases) {
  prepare(cases, bench_, [&](size_t done, size_t total) { journal_.compiled(done, total); });
}

void CompileAhead::startHelper(WorkerRequest request) {
  request.onlyFillsCache = true;
  request.settings.offline = true;
  request.settings.target = bench_.target.name();
  // Users' kernels were compiled for the plan.
  request.settings.probes.clear();
  request.cases.clear();
  for (const PlannedCase& planned : cases_) {
    if (!planned.probe->isUsers()) request.cases.push_back(planned.id);
  }
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  helper_.emplace(request.saveIn(folder_.emplace().path()), ProcessOptions(), nowhere.get(),
                  nowhere.get());
}

void CompileAhead::signalHelper(int signal) const {
  if (helper_) kill(helper_->pid(), signal);
}

void fillCache(const WorkerRequest& request) {
  constexpr int kLowestPriority = 19;
  setpriority(PRIO_PROCESS, 0, kLowestPriority);
  prepare(Catalog(request.settings).find(request.cases),
          Workbench(request.settings, {.needsGpu = false}));
}

}  // namespace gb10
