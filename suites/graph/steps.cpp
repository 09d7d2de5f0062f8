#include "suites/graph/steps.h"

#include <fmt/core.h>

namespace gb10 {

Build stepKernels() {
  return {.file = "graph/graph.cu",
          .needs = {"griddepcontrol"},
          .opcodes = {{"UCGABAR_WAIT", "", "k_step_cluster"},
                      {"UTMALDG.2D", "", "k_step_tma"},
                      {"PREEXIT", "", "k_step_signalling"},
                      {"ACQBULK", "", "k_step_dependent"}}};
}

Citation driverApi(std::string_view group) {
  return vendorDoc(
      fmt::format("https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__{}.html", group));
}

LaunchShape stepShape(const Stream& stream) {
  return {.grid = kStepBlocks, .block = graph::kThreads, .stream = stream.get()};
}

std::vector<uint32_t> afterStep(const std::vector<uint32_t>& in, uint32_t key) {
  std::vector<uint32_t> out(in.size());
  for (size_t index = 0; index < in.size(); ++index) {
    out[index] = in[index ^ graph::kThreads] * graph::kFactor + key;
  }
  return out;
}

std::string byRound(size_t index) {
  return fmt::format("round {}, word {}", index / kStepWords, index % kStepWords);
}

void launchGraph(Case& test, const GraphExec& executable, const Stream& stream) {
  test.enter(Stage::kLaunch);
  GB10_CUDA(cuGraphLaunch, executable.get(), stream.get());
}

std::vector<uint32_t> refill(Case& test, Buffer<uint32_t> buffer) {
  std::vector<uint32_t> words = test.random().bits(buffer.size());
  buffer.memory->write(Case::bytesOf(words));
  return words;
}

}  // namespace gb10
