// Litmus tests of the memory consistency model, among the threads of one kernel.
#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/litmus.h"
#include "suites/common/twins.h"
#include "suites/memory/builds.h"
#include "suites/memory/litmus_runs.h"

namespace gb10 {
namespace {

constexpr unsigned kLeastSettings = 12;
constexpr unsigned kMostSettings = 32;
constexpr unsigned kMostRepeatsOfTheBest = 12;

/// A twin, and the search for a setting that provokes it.
struct Hunt {
  Twin twin;
  litmus::Program program;
  LitmusRuns::Counts counts;
  StressSetting best;
  uint64_t bestSightings = 0;
};

uint64_t warpsOutside(const Outcomes& allowed, const std::vector<litmus::Sightings>& counts) {
  uint64_t sum = 0;
  for (size_t outcome = 0; outcome < counts.size(); ++outcome) {
    if (!allowed[outcome]) sum += counts[outcome].warps;
  }
  return sum;
}

void expectOnlyAllowed(Case& test, const litmus::Program& program, const Outcomes& allowed,
                       const std::vector<litmus::Sightings>& counts, uint64_t instances) {
  uint64_t counted = 0;
  for (const litmus::Sightings& count : counts) counted += count.instances;
  if (counted != instances) {
    return test.mismatch(fmt::format("{} outcomes came of {} instances", counted, instances));
  }
  for (unsigned outcome = 0; outcome < counts.size(); ++outcome) {
    if (allowed[outcome] || counts[outcome].instances == 0) continue;
    return test.mismatch(fmt::format("{} of {} instances ended as the memory model forbids: {}",
                                     counts[outcome].instances, instances,
                                     describeOutcome(program, outcome)));
  }
  test.compared();
}

// The program runs under every setting that a twin does, so a missing piece of its ordering would
// show as often as the twin without that piece goes wrong.
void checkProgram(Case& test, const litmus::Program& program) {
  LitmusRuns runs(test);
  const Outcomes allowed = sequentialOutcomes(program);
  const Buffer counts = runs.newCounts();
  std::vector<Hunt> hunts;
  for (const WeakenedProgram& form : weakenedForms(program)) {
    hunts.push_back(
        {{fmt::format("{}_in_thread_{}", form.lacks, form.role)}, form.program, runs.newCounts()});
  }

  uint64_t instances = 0;
  const auto runProgram = [&](const StressSetting& setting) {
    runs.run(program, setting, counts);
    instances += runs.instancesPerRun();
  };
  const auto runTwin = [&](Hunt& hunt, const StressSetting& setting) {
    runs.run(hunt.program, setting, hunt.counts);
    const uint64_t sightings = warpsOutside(allowed, test.peek(hunt.counts)) - hunt.twin.sightings;
    hunt.twin.sightings += sightings;
    if (sightings <= hunt.bestSightings) return;
    hunt.best = setting;
    hunt.bestSightings = sightings;
  };
  const auto wasSighted = [](const Hunt& hunt) { return hunt.twin.sightings > 0; };
  for (unsigned drawn = 0; drawn < kMostSettings; ++drawn) {
    if (drawn >= kLeastSettings && std::ranges::all_of(hunts, wasSighted)) break;
    const StressSetting setting = runs.drawSetting(program.roleCount);
    runProgram(setting);
    for (Hunt& hunt : hunts) {
      if (!hunt.twin.isProvoked()) runTwin(hunt, setting);
    }
  }
  std::vector<Twin> twins;
  for (Hunt& hunt : hunts) {
    for (unsigned repeat = 0; repeat < kMostRepeatsOfTheBest; ++repeat) {
      if (!wasSighted(hunt) || hunt.twin.isProvoked()) break;
      runProgram(hunt.best);
      runTwin(hunt, StressSetting(hunt.best));
    }
    twins.push_back(hunt.twin);
  }

  expectOnlyAllowed(test, program, allowed, test.read(counts), instances);
  test.measure("instances", instances);
  measureTwins(test, twins);
}

std::string featureOf(const Params& params) {
  return params.is("scope", "cluster") ? "cluster-scope atomics and fences" : "memory ordering";
}

Matrix everyScope(const Matrix& first = {}) {
  return first.axis("scope", {"cta", "cluster", "gpu", "sys"});
}

Matrix otherShapes() {
  std::vector<Value> shapes;
  for (const LitmusTest& test : litmusTests()) {
    if (test.shape != "MP" && test.shape != "SB") shapes.emplace_back(test.shape);
  }
  return Matrix().axis("shape", shapes);
}

}  // namespace

GB10_PROBE(memory, MessagePassing,
           {.about = "A thread that acquires a flag sees what was written before its release.",
            .source = isaSection("release-acquire-patterns"),
            .feature = featureOf,
            .instructions = {"fence.acq_rel", "st*release", "ld*acquire"},
            .matrix = everyScope().axis("ordering", {"accesses", "fences", "atomics"}),
            .build = litmusBuild(),
            .whyNotOmittable = kTwinsStandForOmission,
            .run = [](Case& test) {
              checkProgram(test, litmusProgram("MP", test.params().text("ordering")));
            }})

GB10_PROBE(
    memory, StoreBuffering,
    {.about = "With fence.sc between them, the stores and loads of two threads form one order.",
     .source = isaSection("memory-consistency-model"),
     .feature = featureOf,
     .instructions = {"fence.sc"},
     .matrix = everyScope(),
     .build = litmusBuild(),
     .whyNotOmittable = kTwinsStandForOmission,
     .run = [](Case& test) { checkProgram(test, litmusProgram("SB")); }})

GB10_PROBE(
    memory, Litmus,
    {.about = "The other usual shapes of two to four threads end only as an interleaving could.",
     .source = isaSection("memory-consistency-model"),
     .feature = featureOf,
     .instructions = {"fence.sc"},
     .matrix = everyScope(otherShapes()),
     .build = litmusBuild(),
     .whyNotOmittable = kTwinsStandForOmission,
     .run = [](Case& test) { checkProgram(test, litmusProgram(test.params().text("shape"))); }})

}  // namespace gb10
