// Tensor-core instructions against the CPU model. docs/tensor-cores.md describes the suite.
#include <cstring>
#include <map>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/mma/batch.h"
#include "fixtures/reference/mma/instruction_table.h"
#include "fixtures/reference/mma/packing.h"
#include "suites/common/mma_form_source.h"
#include "suites/mma/kernel_build.h"

namespace gb10 {
namespace {

using mma::Instruction;

const Instruction& instructionOf(const Params& params) {
  static const auto byName = [] {
    std::map<std::string, const Instruction*> index;
    for (const Instruction& row : mma::allInstructions()) index[row.name()] = &row;
    return index;
  }();
  return *byName.at(params.text("op"));
}

/// Launches the batch. `Word` is as wide as a register, so that sabotage changes a number, not
/// the payload of a NaN.
template <class Word>
std::vector<uint32_t> execute(Case& test, const Kernel& kernel, const Instruction& instruction,
                              const mma::Batch& batch) {
  const auto tiles = static_cast<unsigned>(batch.tiles().size());
  std::vector<uint32_t> words(size_t{tiles} * mma::PackedSizes(instruction).output);
  const size_t bytes = words.size() * sizeof(uint32_t);
  const Buffer out = test.output<Word>(bytes / sizeof(Word));
  test.launch(kernel, {.grid = tiles, .block = static_cast<unsigned>(instruction.threads())},
              {test.input(batch.words()), out});
  std::memcpy(words.data(), test.read(out).data(), bytes);
  return words;
}

void checkInstruction(Case& test) {
  const Instruction& instruction = instructionOf(test.params());
  const mma::Inputs& inputs = mma::inputsNamed(test.params().text("inputs"));
  test.record("ptx", instruction.ptx());
  const Kernel kernel = test.kernel(mma::kernelOf(instruction));
  const std::optional<mma::Generation> generation = mma::modelledGenerationOf(test.target().sm);
  if (!inputs.isExact) {
    if (!generation) {
      test.unsupported(fmt::format("there is no bit-exact model of the tensor cores of {}",
                                   test.target().name()));
    }
    test.expect("model");
  }

  const mma::Batch batch(instruction, inputs, test.random().next());
  const auto run = instruction.accumulator == mma::f64 ? execute<uint64_t> : execute<uint32_t>;
  // On exact inputs all models agree, so any will do.
  const mma::Findings findings =
      batch.check(run(test, kernel, instruction, batch),
                  mma::accumulationOf(instruction, generation.value_or(mma::Generation::kSm12x)));

  test.record("outputs", findings.outputs);
  if (findings.differing == 0) return test.compared();
  const std::string count = fmt::format("{} of {} outputs", findings.differing, findings.outputs);
  if (inputs.isExact) {
    test.mismatch(fmt::format("{} are wrong on exact inputs: {}", count, findings.firstWrong));
  } else if (!findings.firstWrong.empty()) {
    test.mismatch(fmt::format("{} are not the model's, and this one is outside the ISA's bound: {}",
                              count, findings.firstWrong));
  } else {
    test.deviation(fmt::format("{} are not the model's, though all are within the ISA's bound: {}",
                               count, findings.firstDiffering));
  }
}

ProbeSpec specOf(bool isExact, std::string about) {
  std::vector<Value> instructions;
  for (const Instruction& row : mma::allInstructions()) instructions.emplace_back(row.name());
  std::vector<Value> inputs;
  for (const mma::Inputs& each : mma::allInputs()) {
    if (each.isExact == isExact) inputs.emplace_back(each.name);
  }
  const auto applies = [](const Params& params) {
    return mma::inputsNamed(params.text("inputs")).appliesTo(instructionOf(params));
  };
  // Whether a feature works is for the exact inputs to say: the model is a finer matter.
  const auto feature = [isExact](const Params& params) {
    return isExact ? mma::featureOf(instructionOf(params)) : std::string();
  };
  return {.about = std::move(about),
          .source = isaSection("warp-level-matrix-instructions-mma"),
          .feature = feature,
          .matrix = Matrix().axis("op", instructions).axis("inputs", inputs).where(applies),
          .build = [](const Params& params) { return mma::buildOf(instructionOf(params)); },
          .omittable = true,
          .run = checkInstruction};
}

}  // namespace

GB10_SUITE(mma, {.title = "Tensor cores", .place = 130})

GB10_PROBE(mma, ExactProduct,
           {specOf(true,
                   "Each tensor-core instruction gives the exact result where no rounding "
                   "is needed, with every selector of metadata and scales.")})

GB10_PROBE(mma, ModelledProduct,
           {specOf(false,
                   "Each floating-point tensor-core instruction cuts, rounds, overflows and "
                   "gives NaN as the CPU model does, bit for bit.")})

}  // namespace gb10
