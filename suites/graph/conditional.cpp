// Conditional nodes, whose bodies run as a kernel before them decides.
#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "suites/graph/steps.h"

namespace gb10 {
namespace {

constexpr uint32_t kLogWords = 64;
/// What the node after the conditional one logs.
constexpr uint32_t kAfterwards = 100;

struct Conditional {
  /// The bodies that run, in order.
  std::vector<uint32_t> bodiesFor(uint32_t value) const {
    if (type == CU_GRAPH_COND_TYPE_WHILE) return std::vector<uint32_t>(value, 0);
    const uint32_t chosen = type == CU_GRAPH_COND_TYPE_SWITCH ? value : value == 0 ? 1 : 0;
    return chosen < bodies ? std::vector{chosen} : std::vector<uint32_t>();
  }

  CUgraphConditionalNodeType type;
  unsigned bodies;
};

Conditional conditionalOf(const Params& params) {
  if (params.is("node", "while")) return {CU_GRAPH_COND_TYPE_WHILE, 1};
  if (params.is("node", "switch")) return {CU_GRAPH_COND_TYPE_SWITCH, 3};
  return {CU_GRAPH_COND_TYPE_IF, params.is("node", "ifElse") ? 2U : 1U};
}

void checkConditional(Case& test) {
  const Conditional conditional = conditionalOf(test.params());
  const Kernel setCondition = test.kernel("k_set_condition");
  const Kernel logBody = test.kernel("k_log_body");
  const Kernel countDown = test.kernel("k_count_down");
  const Buffer value = test.output(1);
  const Buffer log = test.output(kLogWords);
  const Stream stream = makeStream();
  const LaunchShape oneThread{.stream = stream.get()};

  test.enter(Stage::kConfigure);
  const Graph graph = makeGraph();
  CUgraphNodeParams node{};
  node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  CUDA_CONDITIONAL_NODE_PARAMS& choice = node.conditional;
  choice.type = conditional.type;
  choice.size = conditional.bodies;
  GB10_CUDA(cuCtxGetCurrent, &choice.ctx);
  GB10_CUDA(cuGraphConditionalHandleCreate, &choice.handle, graph.get(), choice.ctx, 0,
            CU_GRAPH_COND_ASSIGN_DEFAULT);

  CUgraphNode setter = nullptr;
  captureInto(graph.get(), {}, stream, [&] {
    test.enqueue(setCondition, oneThread, {choice.handle, value});
    setter = lastCapturedNode(stream);
  });
  CUgraphNode chooser = nullptr;
  GB10_CUDA(cuGraphAddNode, &chooser, graph.get(), &setter, nullptr, 1, &node);
  for (uint32_t body = 0; body < conditional.bodies; ++body) {
    captureInto(choice.phGraph_out[body], {}, stream, [&] {
      test.enqueue(logBody, oneThread, {body, log, kLogWords});
      if (conditional.type == CU_GRAPH_COND_TYPE_WHILE)
        test.enqueue(countDown, oneThread, {choice.handle, value});
    });
  }
  captureInto(graph.get(), std::span(&chooser, 1), stream, [&] {
    test.enqueue(logBody, oneThread, {kAfterwards, log, kLogWords});
  });
  const GraphExec executable = instantiate(graph);

  for (const uint32_t given : {1U, 0U, 2U, 17U, 0U}) {
    std::vector<uint32_t> expected(kLogWords, kPoison);
    expected[0] = 0;
    log.memory->write(Case::bytesOf(expected));
    value.memory->write(Case::bytesOf(std::vector{given}));
    launchGraph(test, executable, stream);
    test.synchronize();

    for (const uint32_t body : conditional.bodiesFor(given)) expected[++expected[0]] = body;
    expected[++expected[0]] = kAfterwards;
    test.expectEqual(fmt::format("the log of bodies for the value {}", given), test.read(log),
                     expected);
  }
}

}  // namespace

GB10_PROBE(graph, ConditionalNodes,
           {.about = "If, else, switch and while nodes run the bodies that a kernel chooses, anew "
                     "at each replay.",
            .source = driverApi("GRAPH"),
            .feature = "graph conditional nodes",
            .matrix = Matrix().axis("node", {"if", "ifElse", "switch", "while"}),
            .build = Build{.file = "graph/graph_conditional.cu",
                           .opcodes = {{"CALL.ABS", "", "k_set_condition"}}},
            .omittable = true,
            .run = checkConditional})

}  // namespace gb10
