#include "tools/runner/supervisor.h"

#include <fmt/core.h>

#include "fixtures/verdict/judge.h"
#include "reports/health/telemetry.h"
#include "support/error.h"
#include "tools/runner/gpu_lock.h"
#include "tools/runner/interruption.h"
#include "tools/runner/plan.h"
#include "tools/runner/progress.h"
#include "tools/runner/worker.h"

namespace gb10 {
namespace {

[[noreturn]] void stopFor(const Problem& problem) {
  if (problem.kind == Problem::Kind::kInput) throw InputError(problem.message);
  if (problem.kind != Problem::Kind::kNoGpu) throw problem.error();
  throw EnvironmentError(problem.message, problem.advice + (problem.advice.empty() ? "" : ". ") +
                                              "Use --offline for what needs none");
}

/// In a container, an upgrade of the host's driver may change nothing else.
bool haveOtherKernelModules(const Environment& first, const Environment& second) {
  const std::string one = factOf(first, "firmware", telemetry::kKernelModule);
  const std::string other = factOf(second, "firmware", telemetry::kKernelModule);
  return !one.empty() && !other.empty() && one != other;
}

void requireNoInterruption() {
  if (wasInterrupted()) throw EnvironmentError("it was interrupted", "Go on with --resume");
}

/// Throws EnvironmentError when the run cannot go on.
class Supervisor {
 public:
  Supervisor(WorkerRequest request, JournalReader& journal)
      : request_(std::move(request)), journal_(journal) {
    const Environment& environment = journal.report.environment;
    if (environment.contains("inputs")) request_.inputs = environment.at("inputs");
  }

  void run() {
    std::optional<GpuLock> turn;
    if (journal_.needsGpu) turn.emplace();
    takeUpEarlierRun();
    for (size_t round = 1; round <= request_.settings.repeat; ++round) {
      for (const bool withSyscalls : {false, true}) {
        request_.takesSyscallImages = withSyscalls;
        while (!(request_.cases = remaining(round, withSyscalls)).empty()) runOneWorker();
      }
    }
  }

 private:
  bool usesGpu() const { return journal_.report.environment.contains("device"); }

  std::vector<std::string> remaining(size_t round, bool withSyscalls) const {
    std::vector<std::string> ids;
    for (const CaseResult& result : journal_.report.cases) {
      if (result.attempts.size() >= round || abandoned(result)) continue;
      if (journal_.deferred.contains(result.id) == withSyscalls) ids.push_back(result.id);
    }
    return ids;
  }

  static bool abandoned(const CaseResult& result) {
    return !result.attempts.empty() && result.attempts.back().verdict == Verdict::kNotRun;
  }

  void takeUpEarlierRun() {
    journal_.problem.reset();
    // First, since the GPU may not have come back.
    if (journal_.inFlight) endCaseInFlight(endOfAbandonedCase());
    if (usesGpu()) {
      const GpuCheck check = checkGpu(request_.settings);
      if (check.problem) stopFor(*check.problem);
      for (const char* const section : {"device", "driver"}) {
        if (check.environment.at(section) == journal_.report.environment.at(section)) continue;
        throw InputError(
            fmt::format("--resume: the {} is not the one that the run began on", section));
      }
      if (haveOtherKernelModules(check.environment, journal_.report.environment))
        throw InputError("--resume: the kernel module is not the one that the run began on");
      if (factOf(check.environment, "toolkit", "nvrtc") !=
          factOf(journal_.report.environment, "toolkit", "nvrtc")) {
        throw InputError("--resume: the toolkit is not the one that the run began with");
      }
    }
  }

  void endCaseInFlight(const Observation& observation) {
    CaseResult result = concludeUnfinished(*journal_.inFlight, observation);
    if (observation.outcome == Outcome::kTimeout) {
      result.durationMs = 1000 * request_.settings.timeoutSeconds;
    }
    JournalWriter(request_.journal).result(std::move(result));
    journal_.catchUp();
  }

  void runOneWorker() {
    const auto settled = [&] { return journal_.results + journal_.deferred.size(); };
    const size_t settledBefore = settled();
    const size_t signsBefore = journal_.signsOfLife;
    // A driver that was replaced during the run must not pass for the one that it began on.
    request_.lacksDriverFacts = !usesGpu();
    const WorkerEnd end = runWorker(request_, journal_, [&] { progress_.show(journal_); });
    requireNoInterruption();
    if (journal_.problem) stopFor(*journal_.problem);
    if (end.status.code == kWorkerCannotJournal) throw EnvironmentError(end.describe());

    if (journal_.inFlight && end.timedOut()) {
      endCaseInFlight({.outcome = Outcome::kTimeout, .detail = end.missedDeadline});
    } else if (journal_.inFlight) {
      endCaseInFlight({.outcome = Outcome::kCrash, .detail = end.describe()});
    }
    if (end.isStuck) throw EnvironmentError("a worker outlived SIGKILL, so the driver is stuck");
    if (settled() == settledBefore) {
      // Without compiling ahead, whatever ended the worker ends the case that needs it.
      const bool diedCompiling = request_.prepares && journal_.signsOfLife > signsBefore;
      if (!diedCompiling) throw EnvironmentError("before it ran a case, " + end.describe());
      request_.prepares = false;
    } else if (!end.isClean() && usesGpu()) {
      requireWorkingGpu();
    }
  }

  void requireWorkingGpu() const {
    const std::optional<Problem> problem = checkGpu(request_.settings).problem;
    requireNoInterruption();
    if (!problem) return;
    throw problem->error(
        fmt::format("after {}, ", journal_.latest != nullptr ? journal_.latest->id : "a crash"));
  }

  WorkerRequest request_;
  JournalReader& journal_;
  Progress progress_;
};

}  // namespace

Observation endOfAbandonedCase() {
  return {.obstacle =
              "It was running when the run was killed or the machine went down, and may be the "
              "cause, so it was not run again.",
          .advice = "Replay it on its own."};
}

void supervise(const RunSettings& settings, const std::string& journalPath, JournalReader& journal,
               const std::string& captureFolder) {
  try {
    Supervisor({.settings = settings, .journal = journalPath, .captureFolder = captureFolder},
               journal)
        .run();
  } catch (const EnvironmentError& error) {
    journal.report.stop("The run stopped", error);
  }
}

}  // namespace gb10
