// Uses of graphs and events that the driver must refuse.
#include "fixtures/probe/probe.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

void checkIllegalUse(Case& test) {
  const std::string& use = test.params().text("use");
  test.expect(use);
  const Buffer word = test.output(1);
  const Stream stream = makeStream();
  const Stream branch = makeStream();
  const auto clear = [&](const Stream& in) {
    GB10_CUDA(cuMemsetD32Async, word.address(), 0, 1, in.get());
  };

  test.enter(Stage::kConfigure);
  if (use == "wait_in_capture") {
    capture(stream, [&] { GB10_CUDA(cuStreamSynchronize, stream.get()); });
  } else if (use == "unjoined_branch") {
    capture(stream, [&] {
      waitForStream(branch, stream);
      clear(branch);
    });
  } else if (use == "update_with_more_nodes") {
    const GraphExec executable = instantiate(capture(stream, [&] { clear(stream); }));
    const Graph longer = capture(stream, [&] {
      clear(stream);
      clear(stream);
    });
    CUgraphExecUpdateResultInfo result{};
    GB10_CUDA(cuGraphExecUpdate, executable.get(), longer.get(), &result);
  } else {
    const Event event = makeEvent(CU_EVENT_DISABLE_TIMING);
    GB10_CUDA(cuEventRecord, event.get(), stream.get());
    GB10_CUDA(cuEventSynchronize, event.get());
    float milliseconds = 0;
    GB10_CUDA(cuEventElapsedTime, &milliseconds, event.get(), event.get());
  }
}

}  // namespace

GB10_PROBE(graph, IllegalUse,
           {.about = "Illegal uses of captures, updates and events get their documented errors.",
            .source = driverApi("TYPES"),
            .matrix = Matrix().axis("use", {"wait_in_capture", "unjoined_branch",
                                            "update_with_more_nodes", "time_without_timing"}),
            .whyNotOmittable = "It launches no kernel.",
            .run = checkIllegalUse})

}  // namespace gb10
