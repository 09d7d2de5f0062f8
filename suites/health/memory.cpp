#include <algorithm>

#include "fixtures/probe/meter.h"
#include "fixtures/probe/probe.h"
#include "suites/common/forms.h"
#include "suites/health/monitor.h"
#include "suites/health/stopwatch.h"
#include "suites/health/tested_memory.h"

namespace gb10 {
namespace {

const std::vector<Value> kPatterns = {"address", "walking_bit", "random"};

/// The thorough case has all the patterns, since some drivers do not give the host back what an
/// earlier case has freed.
Matrix patterns(const RunSettings& settings) {
  const Matrix each = Matrix().axis("pattern", kPatterns);
  return settings.thorough
             ? each + Matrix().axis("pattern", {"all"}).axis(std::string(kThoroughAxis), {true})
             : each;
}

void testMemory(Case& test) {
  const bool isThorough = test.params().is(kThoroughAxis, true);
  const uint32_t passes = isThorough ? 192 : 8;
  if (isThorough) Meter(test).widenBudget(MemoryBudget::Size::kMostOfFree);
  const std::string& name = test.params().text("pattern");
  const auto passNumbered = [&, seed = test.random().next()](uint32_t number) {
    if (isThorough) return health::passOfAllPatterns(number, seed);
    return health::Pass{static_cast<health::Pattern>(choiceOf(test.params(), "pattern", kPatterns)),
                        number, seed};
  };
  Monitor monitor(test);
  Stopwatch stopwatch(test, passes);
  TestedMemory memory(test, health::kRowBytes, isThorough);

  memory.enqueueWrite(passNumbered(0));
  memory.passThroughHost(passNumbered(0));
  memory.enqueueCheck(passNumbered(0));
  for (uint32_t number = 1; number < passes; ++number) {
    // A pass may take a second, so each is waited for.
    if (isThorough && !memory.isRightSoFar()) return;
    if (isThorough) memory.giveWayToHost();
    monitor.lookOut();
    stopwatch.lap("memory_test_" + name + "_gb_s", 2 * memory.bytes(), [&] {
      memory.enqueueWrite(passNumbered(number));
      memory.enqueueCheck(passNumbered(number));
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
     .matrix = patterns(settings),
     .build = TestedMemory::build(),
     .moreBuilds = std::vector{timingBuild()},
     .omittable = true,
     .run = testMemory})

}  // namespace gb10
