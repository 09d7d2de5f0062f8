#include "tools/worker/compile_ahead.h"

#include <csignal>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sched.h>

#include "support/descriptor.h"

namespace gb10 {
namespace {

/// The helper may be running nvcc. They share the worker's process group, so that cannot be used.
void signalWithDescendants(pid_t process, int signal) {
  kill(process, signal);
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
       thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) signalWithDescendants(child, signal);
  }
}

}  // namespace

CompileAhead::CompileAhead(const WorkerRequest& request, std::vector<PlannedCase> cases,
                           const Workbench& bench, JournalWriter& journal)
    : cases_(std::move(cases)), bench_(bench), journal_(journal) {
  if (!request.prepares) return;
  for (const PlannedCase& planned : cases_) uncompiled_.insert(groupOf(*planned.probe));
  // Otherwise there is no time between the suites' first cases to compile in.
  const bool suitesComeInTurn = request.stays || !GTEST_FLAG_GET(shuffle);
  if (bench.device && uncompiled_.size() > 1 && suitesComeInTurn) {
    startHelper(request);
  } else {
    uncompiled_.clear();
    compile(cases_);
  }
}

void CompileAhead::reach(const Probe& probe) {
  if (std::exchange(current_, &probe) == &probe) return;
  if (uncompiled_.erase(groupOf(probe)) > 0) {
    // The two may compile the same kernels, but a helper that rested now would never get ahead.
    signalHelper(SIGCONT);
    if (probe.spec().warmsSlowly) awaitHelper();
    std::vector<PlannedCase> cases;
    for (const PlannedCase& planned : cases_) {
      if (groupOf(*planned.probe) == groupOf(probe)) cases.push_back(planned);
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
  if (helper_) signalWithDescendants(helper_->pid(), signal);
}

void CompileAhead::awaitHelper() {
  // At its low priority it may starve.
  constexpr int kMostSeconds = 30;
  for (int seconds = 0; helper_ && seconds < kMostSeconds; ++seconds) {
    if (helper_->wait(Seconds(1))) helper_.reset();
    journal_.compiled(0, 1);
  }
}

void fillCache(const WorkerRequest& request) {
  // Unlike any niceness, this has Linux take the helper's cores as free when a case's threads wake.
  const sched_param noPriority{};
  sched_setscheduler(0, SCHED_IDLE, &noPriority);
  prepare(Catalog(request.settings).find(request.cases),
          Workbench(request.settings, {.needsGpu = false}));
}

}  // namespace gb10
