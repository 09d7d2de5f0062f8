#include "tools/runner/supervisor.h"

#include <fmt/core.h>

#include "fixtures/verdict/judge.h"
#include "reports/health/telemetry.h"
#include "support/error.h"
#include "tools/runner/interruption.h"
#include "tools/runner/plan.h"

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

bool isAbandoned(const CaseResult& result) {
  return !result.attempts.empty() && result.attempts.back().verdict == Verdict::kNotRun;
}

}  // namespace

Supervisor::Supervisor(WorkerRequest request, JournalReader& journal)
    : request_(std::move(request)), journal_(journal) {
  const Environment& environment = journal.report.environment;
  if (environment.contains("inputs")) request_.inputs = environment.at("inputs");
  if (journal_.needsGpu) turn_.emplace();
  takeUpEarlierRun();
}

void Supervisor::run(std::span<const CaseResult> cases, size_t attempts) {
  for (size_t round = 1; round <= attempts; ++round) {
    for (const bool withSyscalls : {false, true}) {
      request_.takesSyscallImages = withSyscalls;
      while (!(request_.cases = remaining(cases, round, withSyscalls)).empty()) runOneWorker();
    }
  }
}

std::vector<std::string> Supervisor::remaining(std::span<const CaseResult> cases, size_t round,
                                               bool withSyscalls) const {
  std::vector<std::string> ids;
  for (const CaseResult& result : cases) {
    if (result.attempts.size() >= round || isAbandoned(result)) continue;
    if (journal_.deferred.contains(result.id) == withSyscalls) ids.push_back(result.id);
  }
  return ids;
}

void Supervisor::takeUpEarlierRun() {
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

void Supervisor::endCaseInFlight(const Observation& observation) {
  CaseResult result = concludeUnfinished(*journal_.inFlight, observation);
  if (observation.outcome == Outcome::kTimeout) {
    result.durationMs = 1000 * request_.settings.timeoutSeconds;
  }
  JournalWriter(request_.journal).result(std::move(result));
  journal_.catchUp();
}

WorkerEnd Supervisor::serveRequest() {
  const auto showProgress = [&] { progress_.show(journal_); };
  if (!request_.takesSyscallImages) return worker_.serve(request_, journal_, showProgress);
  // The memory that these images take comes back only when their process ends.
  WorkerRequest apart = request_;
  apart.stays = apart.expectsWholePlan = false;
  apart.watchesXids = !worker_.isWaiting();
  return Worker().serve(apart, journal_, showProgress);
}

void Supervisor::runOneWorker() {
  const auto settled = [&] { return journal_.results + journal_.deferred.size(); };
  const size_t settledBefore = settled();
  const size_t signsBefore = journal_.signsOfLife;
  // A driver that was replaced during the run must not pass for the one that it began on.
  request_.lacksDriverFacts = !usesGpu();
  const WorkerEnd end = serveRequest();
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

void Supervisor::requireWorkingGpu() const {
  const std::optional<Problem> problem = checkGpu(request_.settings).problem;
  requireNoInterruption();
  if (!problem) return;
  throw problem->error(
      fmt::format("after {}, ", journal_.latest != nullptr ? journal_.latest->id : "a crash"));
}

Observation endOfAbandonedCase() {
  return {.obstacle =
              "It was running when the run was killed or the machine went down, and may be the "
              "cause, so it was not run again.",
          .advice = "Replay it on its own."};
}

}  // namespace gb10
