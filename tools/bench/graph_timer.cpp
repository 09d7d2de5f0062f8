#include "tools/bench/graph_timer.h"

#include <algorithm>
#include <array>

namespace gb10 {

GraphTimer::GraphTimer() : stream_(makeStream()) {}

GraphExec GraphTimer::record(unsigned calls, const std::function<void(unsigned)>& enqueue) const {
  const Graph graph = capture(stream_, [&] {
    for (unsigned call = 0; call < calls; ++call) enqueue(call);
  });
  // Work that went to another stream would seem to take no time.
  size_t nodes = 0;
  GB10_CUDA(cuGraphGetNodes, graph.get(), nullptr, &nodes);
  if (nodes < calls) {
    throw DriverError("the capture", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                      "the work is not in the stream");
  }
  return instantiate(graph);
}

double GraphTimer::microseconds(unsigned calls,
                                const std::function<void(unsigned)>& enqueue) const {
  const GraphExec graph = record(calls, enqueue);
  const Event start = makeEvent();
  const Event stop = makeEvent();
  std::array<float, kReplays> milliseconds{};
  for (float& time : milliseconds) {
    // An untimed replay keeps the GPU busy while the host submits the timed one.
    GB10_CUDA(cuGraphLaunch, graph.get(), stream());
    GB10_CUDA(cuEventRecord, start.get(), stream());
    GB10_CUDA(cuGraphLaunch, graph.get(), stream());
    GB10_CUDA(cuEventRecord, stop.get(), stream());
    GB10_CUDA(cuEventSynchronize, stop.get());
    GB10_CUDA(cuEventElapsedTime, &time, start.get(), stop.get());
  }
  std::ranges::sort(milliseconds);
  return 1000.0 * milliseconds[kReplays / 2] / calls;
}

}  // namespace gb10
