// The worker: it tells the supervisor all through the journal.

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <thread>

#include "fixtures/driver/installation.h"
#include "fixtures/driver/start_failure.h"
#include "fixtures/probe/execution.h"
#include "fixtures/probe/probe.h"
#include "fixtures/toolchain/nvcc.h"
#include "fixtures/toolchain/ptxas.h"
#include "reports/health/telemetry.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/bundle/capture/recorder.h"
#include "tools/runner/request.h"
#include "tools/worker/case_journal.h"
#include "tools/worker/compile_ahead.h"
#include "tools/worker/modes.h"
#include "tools/worker/run_inputs.h"

namespace gb10 {
namespace {

std::atomic<bool> isInCase = false;
std::atomic<bool> isAskedToStop = false;

/// Tearing a context down takes time, and after a fault it can hang.
[[noreturn]] void leave(int status) { std::_Exit(status); }

bool needGpu(const std::vector<PlannedCase>& cases) {
  return std::ranges::any_of(
      cases, [](const PlannedCase& planned) { return planned.probe->spec().needsGpu; });
}

void writePlan(const WorkerRequest& request, JournalWriter& journal) {
  const Catalog catalog(request.settings);
  const std::vector<PlannedCase> cases = catalog.plan();
  if (const Fields inputs = describeInputs(catalog, request.report); !inputs.empty())
    journal.environment({{"inputs", inputs}});
  std::vector<CaseResult> blanks;
  const Probe* probe = nullptr;
  for (const PlannedCase& planned : cases) {
    if (std::exchange(probe, planned.probe) != planned.probe) {
      const ProbeSpec& spec = probe->spec();
      journal.probe(probe->fullName(), {spec.about, spec.source.link, spec.needsGpu, spec.traits,
                                        probe->suite.title, spec.instructions, spec.opcode});
    }
    blanks.push_back(planned.blankResult());
  }
  journal.plan(blanks);
}

/// In a container the driver's library may be a newer one of the image's own.
void addKernelModule(Environment& facts) {
  if (const std::string version = kernelModuleVersion(); !version.empty())
    facts["firmware"].set(telemetry::kKernelModule, version);
}

Environment factsOf(const Workbench& bench) {
  Environment facts = {{"toolkit", {{"nvrtc", nvrtcRelease()}, {"target", bench.target.name()}}}};
  if (const std::string& chosen = bench.settings.ptxas; !chosen.empty()) {
    facts["toolkit"].set("tested_ptxas", Ptxas(chosen).release());
  }
  if (!bench.device) return facts;
  const Device& device = *bench.device;
  facts["device"] = {
      {"name", device.name()},
      {"compute_capability", bench.target.capability()},
      {"multiprocessors", device.multiprocessors()},
      {"max_shared_bytes_per_block", device.maxSharedBytes()},
      {"max_threads_per_block", device.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)},
      {"max_threads_per_multiprocessor",
       device.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)},
      {"integrated", device.isIntegrated()},
      // A GB10's total moves by a few pages from boot to boot.
      {"memory_gib", device.totalBytes() >> 30}};
  facts["driver"] = {
      {"version", device.driverVersion().empty() ? "unknown" : device.driverVersion()},
      {"api_version", cudaReleaseText(device.apiVersion())}};
  if (const auto vbios = bench.nvml->vbios()) facts["firmware"].set(telemetry::kVbios, *vbios);
  addKernelModule(facts);
  return facts;
}

/// What factsOf would have said of a driver that does not start.
Environment factsOfFailedDriver() {
  Environment facts;
  addKernelModule(facts);
  if (!whyDriverIsMissing().empty()) return facts;
  const DriverLibrary library = loadedDriverLibrary();
  facts["driver"] = {{"version", library.version.empty() ? "unknown" : library.version},
                     {"api_version", library.apiVersion.empty() ? "unknown" : library.apiVersion}};
  return facts;
}

/// The journal must last as long as the process.
void watchXids(const Nvml& nvml, JournalWriter& journal) {
  const auto tell = [&journal](uint64_t code) {
    try {
      journal.xid(code);
      // The machine may be about to go down.
      journal.sync();
    } catch (const EnvironmentError&) {
      // The cases' own thread finds that too, and reports it.
      return;
    }
  };
  if (nvml.watchXids(tell)) journal.watchesXids();
}

void runCase(const PlannedCase& planned, Workbench& bench, JournalWriter& journal) {
  static const Probe* lastProbe = nullptr;
  isInCase = true;
  journal.start(planned.id);
  if (std::exchange(lastProbe, planned.probe) != planned.probe) journal.sync();
  if (std::optional<ExecutedCase> executed = execute(planned, bench)) {
    journal.result(std::move(executed->result));
  } else {
    journal.defer();
  }
  isInCase = false;
  if (bench.contextIsLost) {
    // The fault's Xid may still be on its way.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    leave(kWorkerLostContext);
  }
  if (isAskedToStop) leave(0);
}

bool runsFirst(const PlannedCase& planned) { return planned.probe->has(Trait::kRunsFirst); }

std::vector<PlannedCase> withoutFirst(std::vector<PlannedCase> cases) {
  std::erase_if(cases, runsFirst);
  return cases;
}

/// In the plan's order, which is the one that the helper compiles in. A process can do this once.
int runUnderGoogleTest(const std::vector<PlannedCase>& cases) {
  GTEST_FLAG_SET(catch_exceptions, false);
  testing::InitGoogleTest();
  for (const PlannedCase& planned : cases) registerCase(planned);
  testing::TestEventListeners& printers = testing::UnitTest::GetInstance()->listeners();
  delete printers.Release(printers.default_result_printer());
  return RUN_ALL_TESTS();
}

void runInTurn(std::vector<PlannedCase> cases) {
  if (GTEST_FLAG_GET(shuffle)) {
    const unsigned seed = GTEST_FLAG_GET(random_seed);
    std::ranges::shuffle(cases, std::mt19937(seed != 0 ? seed : std::random_device()()));
  }
  for (const PlannedCase& planned : cases) caseRunner()(planned);
}

/// Tells the supervisor that the last request is served, and waits for another.
std::vector<std::string> nextCases(const Path& requestFile) {
  remove(requestFile);
  while (!exists(requestFile)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return WorkerRequest::read(requestFile).cases;
}

[[noreturn]] void runCases(const WorkerRequest& request, const Path& requestFile,
                           JournalWriter& journal) {
  const Catalog catalog(request.settings);
  if (!request.inputs.empty() &&
      !std::ranges::is_permutation(describeInputs(catalog), request.inputs)) {
    throw EnvironmentError("a file that it tests has changed since it began", "Run it anew");
  }
  std::vector<PlannedCase> cases = catalog.find(request.cases);
  const bool needsGpu = request.stays || needGpu(cases);
  CaseJournal caseJournal(journal);
  std::vector<CaseListener*> listeners = {&caseJournal};
  const bool captures = !request.captureFolder.empty();
  if (captures) listeners.push_back(&Recorder::install(request.captureFolder));
  Workbench bench(catalog.settings,
                  {.listeners = listeners,
                   .takesSyscallImages = request.takesSyscallImages,
                   .needsGpu = needsGpu || environmentFlag("GB10_CTS_REQUIRE_GPU"),
                   .capturesForBundle = captures});
  journal.environment(factsOf(bench));
  // A run that only compiles takes no turn on the GPU, so the Xids may be another run's.
  if (bench.nvml && needsGpu && request.watchesXids) watchXids(*bench.nvml, journal);
  journal.heartbeat();
  if (request.settings.shuffle) GTEST_FLAG_SET(shuffle, true);

  std::optional<CompileAhead> compileAhead;
  caseRunner() = [&](const PlannedCase& planned) {
    if (compileAhead) compileAhead->reach(*planned.probe);
    runCase(planned, bench, journal);
  };
  for (;; cases = catalog.find(nextCases(requestFile))) {
    // These are not shuffled, and must not wait for the others' kernels.
    for (const PlannedCase& planned : cases) {
      if (runsFirst(planned)) caseRunner()(planned);
    }
    const std::vector<PlannedCase> others = withoutFirst(cases);
    if (!request.expectsWholePlan) {
      compileAhead.emplace(request, others, bench, journal);
    } else if (!compileAhead && !others.empty()) {
      compileAhead.emplace(request, withoutFirst(catalog.plan()), bench, journal);
    }
    if (!request.stays) leave(runUnderGoogleTest(others));
    runInTurn(others);
  }
}

Problem problemOf(const std::exception& error) {
  using Kind = Problem::Kind;
  if (dynamic_cast<const InputError*>(&error) != nullptr) return {Kind::kInput, error.what()};
  const auto* const advised = dynamic_cast<const EnvironmentError*>(&error);
  if (advised == nullptr) return {Kind::kEnvironment, error.what()};
  return {dynamic_cast<const NoGpuError*>(&error) != nullptr ? Kind::kNoGpu : Kind::kEnvironment,
          advised->reason, advised->advice};
}

[[noreturn]] void serve(const WorkerRequest& request, const Path& requestFile) {
  JournalWriter journal(request.journal);
  whileNvccRuns() = [&journal] { journal.heartbeat(); };
  try {
    if (!request.cases.empty()) runCases(request, requestFile, journal);
    writePlan(request, journal);
    leave(0);
  } catch (const std::exception& error) {
    journal.problem(problemOf(error));
    if (request.lacksDriverFacts && dynamic_cast<const StartAdvice*>(&error) != nullptr)
      journal.environment(factsOfFailedDriver());
    leave(kWorkerJournalledProblem);
  }
}

}  // namespace

void serveRequest(const std::string& requestFile) {
  dieWithParent();
  std::signal(SIGTERM, [](int) {
    isAskedToStop = true;
    if (!isInCase) leave(0);
  });
  const WorkerRequest request = WorkerRequest::read(requestFile);
  if (request.onlyFillsCache) {
    fillCache(request);
    leave(0);
  }
  try {
    serve(request, requestFile);
  } catch (const EnvironmentError& error) {
    std::fputs(error.what(), stderr);
    leave(kWorkerCannotJournal);
  }
}

}  // namespace gb10
