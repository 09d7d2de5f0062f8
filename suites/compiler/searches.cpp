#include <algorithm>

#include <fmt/core.h>
#include <sys/resource.h>

#include "fixtures/probe/capture.h"
#include "fixtures/probe/probe.h"
#include "reports/compiler_findings.h"
#include "suites/common/chosen_ptxas.h"
#include "suites/compiler/programs.h"
#include "support/text.h"

namespace gb10 {
namespace compiler {
namespace {

struct Share {
  const char* route;
  uint64_t fixedCount;
  /// Of --programs. The first route has the rest.
  uint64_t perMille;
  uint64_t batchSize;
};

// A program costs several times as much through NVRTC, and the driver compiles on one core.
constexpr Share kRunShares[] = {
    {"ptxas", 800, 0, 25'000}, {"nvrtc", 24, 10, 1000}, {"jit", 4, 1, 1000}};
constexpr Share kAssembledShares[] = {{"ptxas", 100, 0, 20'000}, {"nvrtc", 4, 10, 1000}};

uint64_t countOf(std::span<const Share> shares, const Share& share, uint64_t programs) {
  if (programs == 0) return share.fixedCount;
  const auto partOf = [&](const Share& each) {
    return programs < shares.size() ? 0 : (programs * each.perMille + 999) / 1000;
  };
  if (share.perMille > 0) return partOf(share);
  uint64_t rest = programs;
  for (const Share& each : shares) rest -= partOf(each);
  return rest;
}

/// An offline run compiles all of the fixed set. With a GPU that set runs, and only its start is
/// compiled for a GB10 besides.
std::span<const Share> sharesToAssemble(const RunSettings& settings) {
  if (settings.offline && settings.programs == 0) return kRunShares;
  return kAssembledShares;
}

/// With a GPU, --programs is for the programs that run.
uint64_t programsToAssemble(const RunSettings& settings) {
  return settings.offline ? settings.programs : 0;
}

Matrix batches(std::span<const Share> shares, uint64_t programs) {
  Matrix all(std::vector<Matrix::Point>{});
  for (const Share& share : shares) {
    const uint64_t count =
        (countOf(shares, share, programs) + share.batchSize - 1) / share.batchSize;
    all = all + Matrix()
                    .axis("route", {share.route})
                    .axis("batch", programs == 0 ? std::vector<Value>{"fixed"}
                                                 : range(1, static_cast<int64_t>(count)));
  }
  return all;
}

SearchPlan planOf(const Params& params, const RunSettings& settings, std::span<const Share> shares,
                  uint64_t programs) {
  const Share& share = *std::ranges::find(shares, params.text("route"), &Share::route);
  const uint64_t first = programs == 0 ? 0 : (params.count("batch") - 1) * share.batchSize;
  const uint64_t seed = programs == 0 ? 0 : Random(settings.seed).next();
  return {.firstSeed = seed + stableHash(share.route) + first,
          .count = std::min(share.batchSize, countOf(shares, share, programs) - first),
          .mostUnknownFinds = programs == 0 ? 2U : 100U};
}

SearchPlan planOf(Case& test, std::span<const Share> shares, uint64_t programs) {
  SearchPlan plan = planOf(test.params(), test.settings(), shares, programs);
  plan.onProgress = [&test] { test.showProgress(); };
  return plan;
}

void compileFixedSet(const Params& params, Target target, const RunSettings& settings) {
  if (settings.programs > 0 || !target.has(kHopperBasics)) return;
  compileModules(Route(params.text("route"), target, chosenPtxas(settings)).remembering(),
                 planOf(params, settings, kRunShares, 0), knownFaults());
}

/// The known families are recorded, and leave the verdict to their own cases.
void report(Case& test, const Route& route, const SearchResult& result) {
  for (const Find& find : result.finds) test.record(describe(find, route));
  const auto unknown = std::ranges::count(result.finds, "", &Find::erratum);
  if (unknown == 0) return test.compared();
  const Find& first = result.finds.front();
  if (Capture(test).isOn() || !first.failure.log.empty())
    compileAndRunInCase(test, route, first.program);
  test.mismatch(fmt::format("{} that no erratum explains; the first: {}",
                            counted(unknown, "kind") + " of wrong program",
                            explain(describe(first, route))));
}

double cpuSeconds(int whose) {
  rusage usage{};
  getrusage(whose, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

void runPrograms(Case& test) {
  Route route = routeOf(test, test.target());
  if (test.settings().programs == 0) route = route.remembering();
  GpuTester tester = makeTester(test);
  tester.onFirstOutput = [&](const Program& program, std::span<uint8_t> records) {
    offerFirstOutput(test, program, records);
  };
  SearchResult result;
  const double ownBefore = cpuSeconds(RUSAGE_SELF);
  const double childrenBefore = cpuSeconds(RUSAGE_CHILDREN);
  try {
    Capture(test).leaveOut([&] {
      result =
          search(tester, route, planOf(test, kRunShares, test.settings().programs), knownFaults());
    });
  } catch (const Mishap& mishap) {
    const bool hung = mishap.code() == CUDA_ERROR_LAUNCH_TIMEOUT;
    test.record(describe({.program = mishap.program,
                          .failure = {.log = mishap.what(),
                                      .outcome = hung ? Outcome::kTimeout : Outcome::kFault,
                                      .stage = Stage::kSync},
                          .family = hung ? "a kernel that hangs" : "a kernel that faults"},
                         route));
    Capture(test).attach("source/program.txt", route.source({&mishap.program, 1}));
    test.enter(Stage::kSync);
    throw;
  }
  test.measure(kProgramsRun, result.programs);
  test.measure("own_cpu_s", cpuSeconds(RUSAGE_SELF) - ownBefore);
  test.measure("ptxas_cpu_s", cpuSeconds(RUSAGE_CHILDREN) - childrenBefore);
  report(test, route, result);
}

void assemblePrograms(Case& test) {
  Route route =
      routeOf(test, test.settings().offline ? test.target() : Target::parse(RunSettings().target));
  // With no driver at hand, the toolkit's assembler stands for the driver's.
  if (route.name() == "jit") route = route.named("ptxas");
  test.expect("build/compiles");
  test.enter(Stage::kCompile);
  Tester compilesOnly;
  const SearchResult result = search(
      compilesOnly, route,
      planOf(test, sharesToAssemble(test.settings()), programsToAssemble(test.settings())), {});
  test.measure("programs_assembled", result.programs);
  if (!result.finds.empty()) report(test, route, result);
}

}  // namespace
}  // namespace compiler

GB10_SUITE(compiler, {.title = "Does the compiler make right code?",
                      .place = 800,
                      .traits = {Trait::kTestsCompiler, Trait::kUsesPtxas}})

GB10_PROBE(
    compiler, Generated,
    {.about = "Generated programs give the CPU's answer, but for the faults that are errata.",
     .source = isaSection("instruction-set"),
     .matrix = compiler::batches(compiler::kRunShares, settings.programs),
     .whyNotOmittable = "The source is generated.",
     .warm = compiler::compileFixedSet,
     .run = compiler::runPrograms})

GB10_PROBE(compiler, Assembled,
           {.about = "Generated programs compile for sm_121a with no error, crash or hang.",
            .source = isaSection("instruction-set"),
            .matrix = compiler::batches(compiler::sharesToAssemble(settings),
                                        compiler::programsToAssemble(settings)),
            .needsGpu = false,
            .run = compiler::assemblePrograms})

}  // namespace gb10
