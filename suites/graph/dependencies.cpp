// What makes one piece of work wait for another: streams, events, and the edges of a graph. The
// first piece is late on purpose, and each twin lacks the wait.
#include <algorithm>

#include "fixtures/probe/probe.h"
#include "suites/common/host_memory.h"
#include "suites/common/twins.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

constexpr size_t kAllWords = kOrderingRounds * kStepWords;

/// Rounds of a late step whose output something else passes on, each round in words of its own.
class Handover {
 public:
  /// `taker` is "kernel", "copy" or "host".
  Handover(Case& test, std::string taker)
      : test_(test),
        taker_(std::move(taker)),
        kernel_(test.kernel("k_step")),
        in_(test.output(kAllWords)),
        onDevice_(test.output(kAllWords)),
        onHost_(test, "pinned", kAllWords),
        out_(test, "pinned", kAllWords) {}

  /// `runRound` is given whether it is the test or the twin.
  void check(const std::string& wait, const std::function<void(bool waits)>& runRound) {
    const auto runAll = [&](bool waits) {
      expected_ = afterStep(refill(test_, in_), 1);
      if (taker_ == "kernel") expected_ = afterStep(expected_, 2);
      std::ranges::fill(onHost_.words(), kPoison);
      std::ranges::fill(out_.words(), kPoison);
      for (round_ = 0; round_ < kOrderingRounds; ++round_) {
        test_.synchronize();
        runRound(waits);
        test_.synchronize();
      }
      return std::vector(out_.words().begin(), out_.words().end());
    };
    std::vector<uint32_t> actual = runAll(true);
    test_.offerToSabotage(std::span(actual));
    test_.expectEqual("words", actual, expected_, byRound);
    actual = runAll(false);
    measureTwins(test_, {{wait, wrongRounds(actual, expected_, kStepWords)}});
  }

  void give(CUstream stream) {
    enqueue(stream, {in_.address(first()), between(), 1, kLateMicroseconds});
  }

  void take(CUstream stream) {
    if (taker_ == "kernel") return enqueue(stream, {between(), out_.address(first()), 2});
    if (taker_ == "copy") {
      GB10_CUDA(cuMemcpyDtoHAsync, &out_.words()[first()], between(), kStepBytes, stream);
    } else {
      GB10_CUDA(
          cuLaunchHostFunc, stream, [](void* self) { static_cast<Handover*>(self)->takeOnHost(); },
          this);
    }
  }

  void takeOnHost() const {
    std::copy_n(&onHost_.words()[first()], kStepWords, &out_.words()[first()]);
  }

 private:
  size_t first() const { return round_ * kStepWords; }

  CUdeviceptr between() const {
    return taker_ == "host" ? onHost_.address(first()) : onDevice_.address(first());
  }

  void enqueue(CUstream stream, const graph::Step& step) {
    test_.enqueue(kernel_, {.grid = kStepBlocks, .block = graph::kThreads, .stream = stream},
                  {step});
  }

  Case& test_;
  std::string taker_;
  Kernel kernel_;
  Buffer<uint32_t> in_;
  Buffer<uint32_t> onDevice_;
  HostWords onHost_;
  HostWords out_;
  std::vector<uint32_t> expected_;
  unsigned round_ = 0;
};

void checkStreamOrder(Case& test) {
  const std::string& link = test.params().text("link");
  Handover handover(test, test.params().text("taker"));
  const Buffer flag = test.input(std::vector<uint32_t>{0});
  const Stream giving = makeStream();
  const Stream taking = makeStream(CU_STREAM_NON_BLOCKING);
  uint32_t turn = 0;
  handover.check(link, [&](bool waits) {
    handover.give(giving.get());
    if (waits && link == "stream") return handover.take(giving.get());
    if (waits && link == "legacy_stream") return handover.take(CU_STREAM_LEGACY);
    if (waits && link == "event") waitForStream(taking, giving);
    if (waits && link == "value") {
      // The write is enqueued first, so the wait ends even if the two streams share a queue.
      GB10_CUDA(cuStreamWriteValue32, giving.get(), flag.address(), ++turn, 0);
      GB10_CUDA(cuStreamWaitValue32, taking.get(), flag.address(), turn, CU_STREAM_WAIT_VALUE_EQ);
    }
    handover.take(taking.get());
  });
}

void addChild(const Graph& parent, const Graph& child, std::vector<CUgraphNode>& after) {
  CUgraphNode node = nullptr;
  GB10_CUDA(cuGraphAddChildGraphNode, &node, parent.get(), after.data(), after.size(), child.get());
  after = {node};
}

void checkEdges(Case& test) {
  Handover handover(test, test.params().text("taker"));
  const Stream origin = makeStream();
  const Stream branch = makeStream();
  const auto byEvents = [&](bool waits) {
    return capture(origin, [&] {
      waitForStream(branch, origin);
      handover.give(origin.get());
      if (waits) waitForStream(branch, origin);
      handover.take(branch.get());
      waitForStream(origin, branch);
    });
  };
  const auto ofChildren = [&](bool waits) {
    Graph parent = makeGraph();
    std::vector<CUgraphNode> after;
    addChild(parent, capture(origin, [&] { handover.give(origin.get()); }), after);
    if (!waits) after.clear();
    addChild(parent, capture(origin, [&] { handover.take(origin.get()); }), after);
    return parent;
  };
  handover.check("edge", [&](bool waits) {
    const Graph graph = test.params().is("edge", "event") ? byEvents(waits) : ofChildren(waits);
    const GraphExec executable = instantiate(graph);
    launchGraph(test, executable, origin);
    test.synchronize();
  });
}

/// The harness's deadline bounds the loop, as it bounds a call that blocks.
template <class Query>
void pollUntilReady(const char* call, Query query) {
  CUresult result = CUDA_ERROR_NOT_READY;
  while (result == CUDA_ERROR_NOT_READY) result = query();
  requireSuccess(call, result);
}

void checkHostWait(Case& test) {
  const std::string& wait = test.params().text("wait");
  Handover handover(test, "host");
  const Event event =
      makeEvent(wait == "blocking_event" ? CU_EVENT_BLOCKING_SYNC : CU_EVENT_DEFAULT);
  const Stream stream = makeStream();
  const auto await = [&] {
    test.enter(Stage::kSync);
    if (wait == "stream") return GB10_CUDA(cuStreamSynchronize, stream.get());
    if (wait == "stream_query") {
      return pollUntilReady("cuStreamQuery",
                            [&] { return GB10_CUDA_ENTRY(cuStreamQuery)(stream.get()); });
    }
    GB10_CUDA(cuEventRecord, event.get(), stream.get());
    if (wait != "event_query") return GB10_CUDA(cuEventSynchronize, event.get());
    pollUntilReady("cuEventQuery", [&] { return GB10_CUDA_ENTRY(cuEventQuery)(event.get()); });
  };
  handover.check("wait", [&](bool waits) {
    handover.give(stream.get());
    if (waits) await();
    handover.takeOnHost();
  });
}

Matrix withTakers(const Matrix& first) { return first.axis("taker", {"kernel", "copy", "host"}); }

}  // namespace

GB10_PROBE(graph, StreamOrder,
           {.about = "A kernel, a copy or a host function waits for earlier work by its stream, by "
                     "the legacy stream, by an event or by a value in memory.",
            .source = driverApi("STREAM"),
            .feature = "streams and events",
            .matrix = withTakers(Matrix().axis("link",
                                               {"stream", "legacy_stream", "event", "value"})),
            .build = stepKernels(),
            .omittable = true,
            .run = checkStreamOrder})

GB10_PROBE(graph, HostWait,
           {.about = "Once a stream or an event is said to be done, the CPU sees its stores.",
            .source = driverApi("EVENT"),
            .feature = "streams and events",
            .matrix = Matrix().axis("wait", {"stream", "stream_query", "event", "blocking_event",
                                             "event_query"}),
            .build = stepKernels(),
            .omittable = true,
            .run = checkHostWait})

GB10_PROBE(graph, Edges,
           {.about = "A kernel, copy or host node waits along an edge, be it a captured event or "
                     "one between child graphs.",
            .source = driverApi("GRAPH"),
            .feature = "graph edges",
            .matrix = withTakers(Matrix().axis("edge", {"event", "children"})),
            .build = stepKernels(),
            .omittable = true,
            .run = checkEdges})

}  // namespace gb10
