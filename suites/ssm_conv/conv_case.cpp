#include "suites/ssm_conv/conv_case.h"

#include <fmt/core.h>

#include "fixtures/conv/conv_batch.h"
#include "fixtures/conv/conv_inputs.h"
#include "fixtures/probe/capture.h"
#include "ssm/launches.h"
#include "suites/ssm_conv/batches.h"
#include "support/memo.h"
#include "support/text.h"

namespace gb10 {
namespace {

// Reading larger inputs back would double a case's time, and small ones run the same code.
constexpr size_t kLargestRereadInput = size_t{1} << 20;

ConvValues valuesOf(const Params& params) {
  if (params.is("values", "integers")) return ConvValues::kIntegers;
  if (params.is("values", "non-finite")) return ConvValues::kNonFinite;
  if (params.is("values", "non-finite inputs")) return ConvValues::kNonFiniteInputs;
  return params.is("values", "silu sweep") ? ConvValues::kSiluSweep : ConvValues::kRandom;
}

void attachReferenceToBundle(Case& test, const ConvProblem& problem) {
  constexpr uint64_t kMostOutputs = uint64_t{1} << 22;
  if (!Capture(test).isOn() || problem.outputs() > kMostOutputs) return;
  const std::vector<double> numbers = batchValuesAndBounds(problem);
  Capture(test).attach("reference/conv.bin", {reinterpret_cast<const char*>(numbers.data()),
                                              numbers.size() * sizeof(double)});
  Capture(test).attach(
      "reference/conv.txt",
      fmt::format("conv.bin is double[{}][{}][{}][2]: for each sequence, token and channel, the "
                  "exact output and how far off it may be before it is rounded to {}.{}\n",
                  problem.depth(), problem.shape.tokens, problem.shape.channels,
                  problem.format.name, problem.batch ? " Both are NaN in padding." : ""));
  const Bytes state = expectedFinalState(problem);
  if (state.empty()) return;
  Capture(test).attach("reference/state.bin", asText(state));
  Capture(test).attach("reference/state.txt",
                       fmt::format("state.bin is the final state, as {}[slot][row][{}].\n",
                                   problem.format.name, problem.shape.channels));
}

}  // namespace

bool testsF32Signature(const RunSettings& settings) {
  return !settings.ssmLibrary.empty() && !convLibrary(settings).takesStruct();
}

const ConvLibrary& convLibrary(const RunSettings& settings) {
  static Memo<ConvLibrary> opened;
  return opened.get(settings.ssmLibrary + '\n' + settings.ssmSymbol, [&] {
    return settings.ssmLibrary.empty() ? ConvLibrary()
                                       : ConvLibrary(settings.ssmLibrary, settings.ssmSymbol);
  });
}

ConvOperation convOperation(const Params& params) {
  const auto countOr = [&](std::string_view axis, unsigned fallback) {
    return params.find(axis) != nullptr ? params.count(axis) : fallback;
  };
  ConvOperation operation{.format = convFormat(params.text("type")),
                          .shape = {countOr("width", 4), params.count("channels"),
                                    params.count("tokens"), countOr("seqs", 1)},
                          .hasBias = params.is("bias", true),
                          .silu = params.is("silu", true),
                          .f32Weights = params.is("weights", "f32")};
  if (params.find("call") != nullptr) addBatch(operation, params.text("call"));
  return operation;
}

ConvLayout convLayout(const Params& params, const ConvOperation& operation) {
  ConvOrder order = convOrder(params.find("order") != nullptr ? params.text("order") : "channels");
  order.state = params.is("state", "time");
  return ConvLayout(operation, order);
}

ConvProblem convProblem(Case& test, const ConvOperation& operation) {
  return makeConvProblem(operation, valuesOf(test.params()), test.random());
}

ConvCase::ConvCase(Case& test, ConvProblem problem, const ConvLayout& layout, Placement placement)
    : test_(test),
      problem_(std::move(problem)),
      input_(test, layout.input, problem_.elementBytes(), placement),
      weights_(test, layout.weights, problem_.weightBytes(), placement),
      bias_(test, layout.bias, problem_.weightBytes(), placement),
      addresses_{input_.address(), weights_.address(), bias_.address()},
      batch_(test, problem_, layout.state, placement, addresses_) {
  if (!problem_.batch || !problem_.batch->overwritesInput) {
    output_.emplace(test, layout.output, problem_.elementBytes(), placement);
  }
  addresses_.output = output().address();
  args_ = convArgs(problem_, layout, addresses_);
  input_.write(problem_.input);
  weights_.write(problem_.weights);
  bias_.write(problem_.bias);
  attachReferenceToBundle(test_, problem_);
}

void ConvCase::run(const ConvArgs& args, const std::function<void()>& enqueueEarlier) {
  const Params& params = test_.params();
  if (params.is("kernel", "library") || params.is("kernel", "user")) {
    // The function may use a stream of its own, which would not wait for the inputs.
    GB10_CUDA(cuCtxSynchronize);
    enqueueEarlier();
    callLibrary(args);
  } else {
    enqueueEarlier();
    const auto plan = params.is("kernel", "plain") ? plainLaunches : tunedLaunches;
    for (const ConvLaunch& launch : plan(args, problem_.format.name)) {
      const bool dependent = launch.mayBeDependent && test_.target().has(kHopperBasics);
      test_.enqueue(test_.kernel(launch.kernel),
                    {.grid = launch.grid, .block = launch.block, .dependent = dependent},
                    {launch.args});
    }
  }
  test_.synchronize();
}

void ConvCase::callLibrary(const ConvArgs& args) {
  test_.enter(Stage::kLaunch);
  const ConvLibrary& library = convLibrary(test_.settings());
  const CUresult status = library.call(args, problem_.format.name, nullptr);
  logCall(library.symbol().c_str(), status);
  if (status == CUDA_SUCCESS) return;
  // What it launched before it failed must not outlive the case.
  GB10_CUDA(cuCtxSynchronize);
  if (status == CUDA_ERROR_NOT_SUPPORTED && test_.params().is("kernel", "user")) {
    test_.unsupported(fmt::format("{} gave cudaErrorNotSupported.", library.symbol()));
  }
  throw DriverError(library.symbol().c_str(), status);
}

bool ConvCase::inputsAreIntact() const {
  if (problem_.input.size() > kLargestRereadInput || input_.isSparse() || weights_.isSparse()) {
    return true;
  }
  return (!output_ || input_.stillHolds(problem_.input)) && weights_.stillHolds(problem_.weights) &&
         (!problem_.hasBias || bias_.stillHolds(problem_.bias)) && batch_.inputsAreIntact();
}

ConvCase::Results ConvCase::check() {
  test_.enter(Stage::kCompare);
  DeviceTensor::Contents outputs = output().read();
  DeviceTensor::Contents state = batch_.readFinalState();
  const auto strayWrite = [](const DeviceTensor::Contents& contents, std::string_view tensor) {
    if (!contents.strayWrite) return std::string();
    return fmt::format("element {} from the {}'s base is in no row, yet was written",
                       *contents.strayWrite, tensor);
  };
  // causal-conv1d zeroes the output of padding, and vLLM leaves it alone.
  const SkippedRows skipped =
      test_.params().is("kernel", "user") ? SkippedRows::kUntouchedOrZero : SkippedRows::kUntouched;
  std::vector<std::string> faults = {
      whyOutputIsWrong(problem_, outputs.elements, skipped), strayWrite(outputs, "output"),
      whyStateIsWrong(problem_, state.elements), strayWrite(state, "state"),
      inputsAreIntact() ? "" : "the conv wrote to its inputs"};
  std::erase(faults, "");
  faults.empty() ? test_.compared() : test_.mismatch(join(faults, "; "));
  return {std::move(outputs.elements), std::move(state.elements)};
}

}  // namespace gb10
