#include "tools/bench/graph_timer.h"

#include <algorithm>
#include <array>

namespace gb10 {

GraphTimer::GraphTimer() : stream_(makeStream()) {}

GraphTimer::Owned<CUstream> GraphTimer::makeStream() {
  CUstream stream = nullptr;
  GB10_CUDA(cuStreamCreate, &stream, CU_STREAM_DEFAULT);
  return {stream, [](CUstream owned) { GB10_CUDA_TRY(cuStreamDestroy, owned); }};
}

GraphTimer::Owned<CUevent> GraphTimer::makeEvent() {
  CUevent event = nullptr;
  GB10_CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT);
  return {event, [](CUevent owned) { GB10_CUDA_TRY(cuEventDestroy, owned); }};
}

GraphTimer::Owned<CUgraphExec> GraphTimer::capture(
    unsigned calls, const std::function<void(unsigned)>& enqueue) const {
  const auto destroy = [](CUgraph owned) { GB10_CUDA_TRY(cuGraphDestroy, owned); };
  CUgraph graph = nullptr;
  GB10_CUDA(cuStreamBeginCapture, stream(), CU_STREAM_CAPTURE_MODE_GLOBAL);
  try {
    for (unsigned call = 0; call < calls; ++call) enqueue(call);
  } catch (...) {
    if (GB10_CUDA_TRY(cuStreamEndCapture, stream(), &graph) == CUDA_SUCCESS) destroy(graph);
    throw;
  }
  GB10_CUDA(cuStreamEndCapture, stream(), &graph);
  const Owned<CUgraph> captured(graph, destroy);
  // Work that went to another stream would seem to take no time.
  size_t nodes = 0;
  GB10_CUDA(cuGraphGetNodes, graph, nullptr, &nodes);
  if (nodes < calls) {
    throw DriverError("the capture", CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                      "the work is not in the stream");
  }
  CUgraphExec executable = nullptr;
  GB10_CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
  return {executable, [](CUgraphExec owned) { GB10_CUDA_TRY(cuGraphExecDestroy, owned); }};
}

double GraphTimer::microseconds(unsigned calls,
                                const std::function<void(unsigned)>& enqueue) const {
  const Owned<CUgraphExec> graph = capture(calls, enqueue);
  const Owned<CUevent> start = makeEvent();
  const Owned<CUevent> stop = makeEvent();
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
