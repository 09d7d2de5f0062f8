#include <algorithm>

#include "fixtures/probe/meter.h"
#include "fixtures/probe/probe.h"
#include "suites/health/monitor.h"
#include "suites/health/stopwatch.h"
#include "suites/health/tested_memory.h"

namespace gb10 {
namespace {

const std::vector<Value> kPatterns = {"address", "walking_bit", "random"};

void testMemory(Case& test) {
  const bool isThorough = test.settings().thorough;
  const uint32_t passes = isThorough ? 64 : 8;
  if (isThorough) Meter(test).widenBudget(MemoryBudget::Size::kMostOfFree);
  const std::string& name = test.params().text("pattern");
  const auto pattern =
      static_cast<health::Pattern>(std::ranges::find(kPatterns, Value(name)) - kPatterns.begin());
  Monitor monitor(test);
  Stopwatch stopwatch(test, passes);
  TestedMemory memory(test, health::kRowBytes, isThorough);
  health::Pass pass{pattern, 0, test.random().next()};
  memory.enqueueWrite(pass);
  memory.passThroughHost(pass);
  memory.enqueueCheck(pass);
  while (++pass.number < passes) {
    if (isThorough) {
      // So that no wait is longer than one pass, which may take a second.
      test.synchronize();
      memory.giveWayToHost();
    }
    monitor.lookOut();
    stopwatch.lap("memory_test_" + name + "_gb_s", 2 * memory.bytes(), [&] {
      memory.enqueueWrite(pass);
      memory.enqueueCheck(pass);
    });
  }
  monitor.sense();
  stopwatch.finish();
  monitor.finish();
  memory.isRightSoFar();
}

}  // namespace

GB10_PROBE(
    health, MemoryTest,
    {.about =
         "All the memory of the budget gives back each pattern and its inverse, at full speed.",
     .source = isaSection("global-state-space"),
     .matrix = Matrix().axis("pattern", kPatterns),
     .build = TestedMemory::build(),
     .moreBuilds = std::vector{timingBuild()},
     .omittable = true,
     .run = testMemory})

}  // namespace gb10
