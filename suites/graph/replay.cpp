// Each kind of launch, captured into a graph, replayed, and given new parameters.
#include "fixtures/probe/probe.h"
#include "kernels/async_args.h"
#include "suites/common/forms.h"
#include "suites/common/host_memory.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

constexpr int kReplays = 3;

Argument mapOfRows(Case& test, Buffer<uint32_t> words) {
  return test.tensorMap({.address = words.address(),
                         .extent = {graph::kThreads, words.size() / graph::kThreads},
                         .stride = {0, 4 * graph::kThreads},
                         .box = {graph::kThreads, 1}});
}

/// One step by the kind of launch that the axis `launch` names, with buffers of its own.
class StepLaunch {
 public:
  /// A cooperative launch keeps its count of arrivals in `work`.
  StepLaunch(Case& test, const Stream& stream, unsigned blocks, Buffer<uint32_t> work)
      : test_(test),
        kind_(test.params().text("launch")),
        kernel_(test.kernel(kind_ == "plain" ? "k_step" : kernelOfForm("step", kind_))),
        shape_(stepShape(stream)),
        in_(test.output(size_t{blocks} * graph::kThreads)),
        out_(test.output(in_.size())),
        work_(work),
        key_(test.random().word()),
        arguments_{graph::Step{in_.address(), out_.address(), key_, kLateMicroseconds}} {
    shape_.grid = blocks;
    if (kind_ == "shared") {
      shape_.sharedBytes = test.device().maxSharedBytes();
      arguments_.emplace_back(shape_.sharedBytes);
    } else if (kind_ == "cluster") {
      shape_.cluster = 2;
    } else if (kind_ == "tma") {
      shape_.sharedBytes = kControlBytes + 4 * graph::kThreads;
      arguments_.push_back(mapOfRows(test, in_));
    } else if (kind_ == "cooperative") {
      requireAttribute(test, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, "cooperative launch");
      shape_.cooperative = true;
      arguments_.emplace_back(work);
    }
  }

  Graph capturedIn(const Stream& stream) {
    return capture(stream, [&] {
      if (shape_.cooperative) GB10_CUDA(cuMemsetD32Async, work_.address(), 0, 1, stream.get());
      test_.enqueue(kernel_, shape_, arguments_);
      node_ = lastCapturedNode(stream);
    });
  }

  /// Takes the place of another launch's node in a graph that is ready to run.
  void replace(const StepLaunch& old, const GraphExec& executable) {
    std::vector<void*> pointers;
    for (Argument& argument : arguments_) pointers.push_back(argument.bytes.data());
    const CUDA_KERNEL_NODE_PARAMS parameters{.func = kernel_.function->handle(),
                                             .gridDimX = shape_.grid.x,
                                             .gridDimY = 1,
                                             .gridDimZ = 1,
                                             .blockDimX = shape_.block.x,
                                             .blockDimY = 1,
                                             .blockDimZ = 1,
                                             .sharedMemBytes = shape_.sharedBytes,
                                             .kernelParams = pointers.data()};
    GB10_CUDA(cuGraphExecKernelNodeSetParams, executable.get(), old.node_, &parameters);
  }

  CUgraphNode node() const { return node_; }
  void drawInput() { input_ = refill(test_, in_); }
  /// The output stays that of the input which was drawn before.
  void spoilInput() { refill(test_, in_); }

  void expectOutput(std::string_view what) {
    test_.synchronize();
    test_.expectEqual(what, test_.read(out_), afterStep(input_, key_), byThread(graph::kThreads));
  }

  void expectNoOutput(std::string_view what) {
    test_.synchronize();
    test_.expectEqual(what, test_.read(out_), std::vector(out_.size(), kPoison));
  }

 private:
  Case& test_;
  std::string kind_;
  Kernel kernel_;
  LaunchShape shape_;
  Buffer<uint32_t> in_;
  Buffer<uint32_t> out_;
  Buffer<uint32_t> work_;
  uint32_t key_;
  std::vector<Argument> arguments_;
  std::vector<uint32_t> input_;
  CUgraphNode node_ = nullptr;
};

Buffer<uint32_t> workFor(Case& test, unsigned blocks) {
  return test.output(1 + size_t{blocks} * graph::kThreads);
}

void checkReplay(Case& test) {
  const Stream stream = makeStream();
  StepLaunch step(test, stream, kStepBlocks, workFor(test, kStepBlocks));
  // The graph itself ends here. What was made of it must not need it.
  const GraphExec executable = instantiate(step.capturedIn(stream));
  step.expectNoOutput("words before the first replay");
  for (int replay = 0; replay < kReplays; ++replay) {
    step.drawInput();
    launchGraph(test, executable, stream);
    step.expectOutput("words of a replay");
  }
}

// The new launch has other buffers, another key and twice the grid. It comes while a replay with
// the old ones is still under way, which it must not affect.
void checkUpdate(Case& test) {
  const Stream stream = makeStream();
  const Buffer work = workFor(test, 2 * kStepBlocks);
  StepLaunch before(test, stream, kStepBlocks, work);
  StepLaunch after(test, stream, 2 * kStepBlocks, work);
  const Graph first = before.capturedIn(stream);
  const Graph second = after.capturedIn(stream);
  const GraphExec executable = instantiate(first);
  before.drawInput();
  after.drawInput();

  launchGraph(test, executable, stream);
  if (test.params().is("by", "node")) {
    after.replace(before, executable);
  } else {
    CUgraphExecUpdateResultInfo result{};
    GB10_CUDA(cuGraphExecUpdate, executable.get(), second.get(), &result);
  }
  before.expectOutput("words of the replay before the update");
  after.expectNoOutput("words of the new launch before its replay");
  before.spoilInput();
  launchGraph(test, executable, stream);
  after.expectOutput("words of the replay after the update");
  before.expectOutput("words of the old launch after the update");
}

void checkDisabledNode(Case& test) {
  if (test.params().is("launch", "cooperative")) {
    test.requireExploratory("On an H200 with driver 580, a disabled cooperative node faults.");
  }
  const Stream stream = makeStream();
  StepLaunch step(test, stream, kStepBlocks, workFor(test, kStepBlocks));
  const Graph graph = step.capturedIn(stream);
  const GraphExec executable = instantiate(graph);
  step.drawInput();
  const auto replay = [&](bool isEnabled) {
    test.enter(Stage::kConfigure);
    GB10_CUDA(cuGraphNodeSetEnabled, executable.get(), step.node(), isEnabled ? 1 : 0);
    launchGraph(test, executable, stream);
  };
  replay(false);
  step.expectNoOutput("words of a disabled node");
  replay(true);
  step.expectOutput("words of the node once it is enabled");
}

Matrix launches() {
  return Matrix().axis("launch", {"plain", "shared", "cluster", "tma", "cooperative"});
}

ProbeSpec graphProbe(std::string about, std::string feature, Matrix matrix, void (*run)(Case&)) {
  return {.about = std::move(about),
          .source = driverApi("GRAPH"),
          .feature = std::move(feature),
          .matrix = std::move(matrix),
          .build = stepKernels(),
          .omittable = true,
          .run = run};
}

}  // namespace

GB10_SUITE(graph, {.title = "Graphs, streams and events", .place = 120})

GB10_PROBE(graph, Replay,
           {graphProbe("A captured launch runs at each replay and not before, with its attributes.",
                       "graph capture and replay", launches(), checkReplay)})

GB10_PROBE(graph, Update,
           {graphProbe("New arguments and a new grid hold from the next replay on.", "graph update",
                       launches().axis("by", {"node", "graph"}), checkUpdate)})

GB10_PROBE(graph, DisabledNode,
           {.about = "A disabled node does nothing, and is as before once it is enabled. A "
                     "cooperative one is tried only with --exploratory.",
            .source = driverApi("GRAPH"),
            .feature = "disabled graph nodes",
            .matrix = launches(),
            .build = stepKernels(),
            .omittable = true,
            .risky = true,
            .run = checkDisabledNode})

}  // namespace gb10
