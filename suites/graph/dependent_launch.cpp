// A programmatic dependent launch, captured into a graph.
#include <algorithm>

#include "fixtures/probe/probe.h"
#include "suites/common/twins.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

void checkDependentReplay(Case& test) {
  const Kernel first = test.kernel("k_step_signalling");
  const Kernel second = test.kernel("k_step_dependent");
  const Buffer in = test.output(kStepWords);
  const Buffer between = test.output(kStepWords);
  const Buffer out = test.output(kStepWords);
  const Stream stream = makeStream();
  const auto replays = [&](bool waits, std::vector<uint32_t>& expected) {
    const GraphExec executable = instantiate(capture(stream, [&] {
      LaunchShape shape = stepShape(stream);
      test.enqueue(first, shape,
                   {graph::Step{in.address(), between.address(), 1, kLateMicroseconds}});
      shape.dependent = true;
      test.enqueue(second, shape,
                   {graph::Step{between.address(), out.address(), 2}, uint32_t{waits}});
    }));
    std::vector<uint32_t> actual;
    expected.clear();
    for (unsigned round = 0; round < kOrderingRounds; ++round) {
      std::ranges::copy(afterStep(afterStep(refill(test, in), 1), 2), std::back_inserter(expected));
      launchGraph(test, executable, stream);
      test.synchronize();
      std::ranges::copy(test.peek(out), std::back_inserter(actual));
    }
    return actual;
  };

  std::vector<uint32_t> expected;
  std::vector<uint32_t> actual = replays(true, expected);
  test.offerToSabotage(std::span(actual));
  test.expectEqual("words", actual, expected, byRound);
  actual = replays(false, expected);
  measureTwins(test, {{"griddepcontrol_wait", wrongRounds(actual, expected, kStepWords)}});
}

}  // namespace

GB10_PROBE(graph, DependentReplay,
           {.about = "In a graph too, griddepcontrol.wait holds a grid that starts early.",
            .source = isaSynchronization("griddepcontrol"),
            .feature = "dependent launch in graphs",
            .instructions = {"griddepcontrol"},
            .build = stepKernels(),
            .omittable = true,
            .run = checkDependentReplay})

}  // namespace gb10
