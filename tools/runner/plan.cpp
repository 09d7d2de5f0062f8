#include "tools/runner/plan.h"

#include <utility>

#include "fixtures/verdict/attempts.h"
#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/runner/gpu_lock.h"
#include "tools/runner/host_facts.h"
#include "tools/runner/interruption.h"
#include "tools/runner/worker.h"

namespace gb10 {

Plan makePlan(const RunSettings& settings, const std::string& report) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "journal";
  JournalWriter writer(path);
  writer.begin(settings, utcNow());
  writer.environment(hostFacts());
  JournalReader journal(path, addAttempt);
  RunSettings patient = settings;
  patient.timeoutSeconds = RunSettings().timeoutSeconds;
  bool hasSaidWhy = false;
  const WorkerEnd end =
      Worker().serve({.settings = patient, .journal = path, .report = report}, journal, [&] {
        // Only nvcc gives a sign of life before there is a plan.
        if (journal.signsOfLife > 2 && !journal.hasPlan && !std::exchange(hasSaidWhy, true))
          printTo(stderr,
                  "Compiling your source with nvcc, which can take minutes the first time.\n");
      });
  if (journal.problem && journal.problem->kind == Problem::Kind::kInput) {
    throw InputError(journal.problem->message);
  }
  if (!journal.hasPlan && wasInterrupted())
    throw EnvironmentError("it was interrupted before it had a plan, so it wrote nothing");
  if (!journal.hasPlan) {
    throw journal.problem.value_or(Problem{.message = end.describe()})
        .error("cannot plan the run: ");
  }
  return {std::move(journal), readFile(path)};
}

GpuCheck checkGpu(const RunSettings& settings) {
  const std::string id = "launch/Baseline.Run/block32";
  const TemporaryFolder folder;
  const Path path = folder.path() / "journal";
  JournalWriter(path).plan({{.id = id}});
  JournalReader journal(path, addAttempt);
  const RunSettings plain = {.device = settings.device,
                             .timeoutSeconds = std::max(settings.timeoutSeconds, 1.0)};
  const WorkerEnd end =
      Worker().serve({.settings = plain, .journal = path, .cases = {id}}, journal);

  GpuCheck check{journal.problem, journal.report.environment};
  const CaseResult* const result = journal.latest;
  if (!check.problem && (result == nullptr || result->verdict != Verdict::kPass)) {
    check.problem = {.message = "a known-good kernel does not run: " +
                                (result != nullptr ? result->reason : end.describe())};
  }
  return check;
}

GpuCheck checkGpuInTurn() {
  const GpuLock turn;
  return checkGpu({});
}

bool GpuCheck::mayGoOffline() const {
  return problem && problem->kind == Problem::Kind::kNoGpu &&
         !environmentFlag("GB10_CTS_REQUIRE_GPU");
}

}  // namespace gb10
