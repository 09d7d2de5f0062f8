// Memory that is allocated and freed in the order of a stream, or by the nodes of a graph.
#include "fixtures/probe/probe.h"
#include "suites/common/host_memory.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

/// The driver takes a pool's memory in large pieces, however little is asked for.
constexpr uint64_t kPoolBytes = uint64_t{64} << 20;

void requirePools(Case& test) {
  requireAttribute(test, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, "stream-ordered allocation");
  test.reserve(kPoolBytes);
  test.enter(Stage::kConfigure);
}

Owned<CUmemoryPool> makePool(const Device& device) {
  CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED};
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device.handle();
  CUmemoryPool pool = nullptr;
  GB10_CUDA(cuMemPoolCreate, &pool, &properties);
  return {pool, [](CUmemoryPool owned) { GB10_CUDA_TRY(cuMemPoolDestroy, owned); }};
}

/// Two steps with an allocation between them.
struct ThroughScratch {
  explicit ThroughScratch(Case& owner)
      : test(owner),
        kernel(test.kernel("k_step")),
        in(test.output(kStepWords)),
        out(test.output(kStepWords)),
        key(test.random().word()) {}

  /// Without a pool it is the device's current one.
  void allocateAndFill(const Stream& stream, CUmemoryPool pool = nullptr) {
    if (pool == nullptr) {
      GB10_CUDA(cuMemAllocAsync, &scratch, kStepBytes, stream.get());
    } else {
      GB10_CUDA(cuMemAllocFromPoolAsync, &scratch, kStepBytes, pool, stream.get());
    }
    test.enqueue(kernel, stepShape(stream), {graph::Step{in.address(), scratch, key}});
  }

  /// It is late, so that anything which gets the memory too soon has written to it by then.
  void drain(const Stream& stream) const {
    test.enqueue(kernel, stepShape(stream),
                 {graph::Step{scratch, out.address(), ~key, kLateMicroseconds}});
  }

  void release(const Stream& stream) const { GB10_CUDA(cuMemFreeAsync, scratch, stream.get()); }

  void drawInput() { expected = afterStep(afterStep(refill(test, in), key), ~key); }

  void expectOutput(std::string_view what) const {
    test.synchronize();
    test.expectEqual(what, test.read(out), expected);
  }

  Case& test;
  Kernel kernel;
  Buffer<uint32_t> in;
  Buffer<uint32_t> out;
  uint32_t key;
  CUdeviceptr scratch = 0;
  std::vector<uint32_t> expected;
};

// The second allocation is asked for while the first, already freed by the host, is still in use.
void checkStreamAllocation(Case& test) {
  constexpr int kRounds = 3;
  const Params& params = test.params();
  ThroughScratch first(test);
  ThroughScratch second(test);
  requirePools(test);
  const Owned<CUmemoryPool> pool =
      params.is("pool", "own") ? makePool(test.device()) : Owned<CUmemoryPool>(nullptr, nullptr);
  const Stream one = makeStream();
  const Stream other = makeStream();
  const Stream& next = params.is("next", "sameStream") ? one : other;

  int reuses = 0;
  for (int round = 0; round < kRounds; ++round) {
    first.drawInput();
    second.drawInput();
    first.allocateAndFill(one, pool.get());
    first.drain(one);
    first.release(one);
    if (params.is("next", "afterEvent")) waitForStream(next, one);
    second.allocateAndFill(next, pool.get());
    second.drain(next);
    second.release(next);
    first.expectOutput("words that went through the first allocation");
    second.expectOutput("words that went through the second allocation");
    reuses += first.scratch == second.scratch ? 1 : 0;
  }
  test.measure("rounds_that_reused_the_address", reuses);
}

// Two graphs take turns, so that the driver may give both the same memory.
void replayAllocations(Case& test) {
  constexpr int kReplays = 3;
  const std::string& freed = test.params().text("freed");
  std::array users = {ThroughScratch(test), ThroughScratch(test)};
  requirePools(test);
  const Stream stream = makeStream();
  std::vector<GraphExec> executables;
  for (ThroughScratch& user : users) {
    const Graph graph = capture(stream, [&] {
      user.allocateAndFill(stream);
      if (freed != "inGraph") return;
      user.drain(stream);
      user.release(stream);
    });
    executables.push_back(instantiate(
        graph, freed == "atNextLaunch" ? CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH : 0));
  }

  for (int replay = 1; replay <= kReplays; ++replay) {
    for (ThroughScratch& user : users) user.drawInput();
    for (const GraphExec& executable : executables) launchGraph(test, executable, stream);
    for (const ThroughScratch& user : users) {
      if (freed != "inGraph") user.drain(stream);
      if (freed == "inStream" || (freed == "atNextLaunch" && replay == kReplays))
        user.release(stream);
    }
    for (const ThroughScratch& user : users) user.expectOutput("words of a replay");
  }
}

void checkAllocationNodes(Case& test) {
  replayAllocations(test);
  // The driver would keep the graphs' memory for the rest of the run.
  GB10_CUDA(cuDeviceGraphMemTrim, test.device().handle());
}

}  // namespace

GB10_PROBE(graph, StreamAllocation,
           {.about = "Memory that is freed in a stream keeps its contents until the stream gets "
                     "there, whichever stream allocates next.",
            .source = driverApi("MALLOC__ASYNC"),
            .feature = "stream-ordered allocation",
            .matrix = Matrix()
                          .axis("pool", {"default", "own"})
                          .axis("next", {"sameStream", "afterEvent", "otherStream"}),
            .build = stepKernels(),
            .omittable = true,
            .run = checkStreamAllocation})

GB10_PROBE(graph, AllocationNodes,
           {.about = "A graph's allocation is there at each replay, until the graph, the stream or "
                     "the next replay frees it.",
            .source = driverApi("GRAPH"),
            .feature = "graph allocation nodes",
            .matrix = Matrix().axis("freed", {"inGraph", "inStream", "atNextLaunch"}),
            .build = stepKernels(),
            .omittable = true,
            .run = checkAllocationNodes})

}  // namespace gb10
