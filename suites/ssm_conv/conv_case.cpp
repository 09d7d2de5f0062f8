#include "suites/ssm_conv/conv_case.h"

#include <fmt/core.h>

#include "fixtures/reference/ssm_conv_inputs.h"
#include "ssm/launches.h"
#include "support/text.h"

namespace gb10 {
namespace {

// Reading larger inputs back would double a case's time, and small ones run the same code.
constexpr size_t kLargestRereadInput = size_t{1} << 20;

ConvValues valuesOf(const Params& params) {
  if (params.is("values", "integers")) return ConvValues::kIntegers;
  if (params.is("values", "non-finite")) return ConvValues::kNonFinite;
  return params.is("values", "silu sweep") ? ConvValues::kSiluSweep : ConvValues::kRandom;
}

void attachReferenceToBundle(Case& test, const ConvProblem& problem) {
  constexpr uint64_t kMostOutputs = uint64_t{1} << 22;
  if (!test.isCaptured() || problem.shape.outputs() > kMostOutputs) return;
  const std::vector<double> numbers = convValuesAndBounds(problem);
  test.attach("reference/conv.bin",
              {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
  test.attach(
      "reference/conv.txt",
      fmt::format("conv.bin is double[{}][{}][{}][2]: for each sequence, token and channel, the "
                  "exact output and how far off it may be before it is rounded to {}.\n",
                  problem.shape.seqs, problem.shape.tokens, problem.shape.channels,
                  problem.format.name));
}

}  // namespace

bool testsUsersLibrary() { return !runSettings().ssmLibrary.empty(); }

const ConvLibrary& convLibrary() {
  static const ConvLibrary opened =
      testsUsersLibrary() ? ConvLibrary(runSettings().ssmLibrary, runSettings().ssmSymbol)
                          : ConvLibrary();
  return opened;
}

ConvOperation convOperation(const Params& params) {
  const auto countOr = [&](std::string_view axis, unsigned fallback) {
    return params.find(axis) != nullptr ? params.count(axis) : fallback;
  };
  return {.format = convFormat(params.text("type")),
          .shape = {countOr("width", 4), params.count("channels"), params.count("tokens"),
                    countOr("seqs", 1)},
          .hasBias = params.is("bias", true),
          .silu = params.is("silu", true)};
}

ConvCase::ConvCase(Case& test, const ConvOperation& operation, const ConvLayout& layout,
                   Placement placement)
    : test_(test),
      input_(test, layout.input, operation.elementBytes(), placement),
      weights_(test, layout.weights, operation.elementBytes(), placement),
      bias_(test, layout.bias, operation.elementBytes(), placement),
      output_(test, layout.output, operation.elementBytes(), placement),
      problem_(makeConvProblem(operation, valuesOf(test.params()), test.random())),
      args_(convArgs(operation, layout,
                     {input_.address(), weights_.address(), bias_.address(), output_.address()})) {
  input_.write(problem_.input);
  weights_.write(problem_.weights);
  bias_.write(problem_.bias);
  attachReferenceToBundle(test_, problem_);
}

void ConvCase::run(const ConvArgs& args) {
  const Params& params = test_.params();
  if (params.is("kernel", "library") || params.is("kernel", "user")) {
    callLibrary(args);
  } else {
    const auto plan = params.is("kernel", "plain") ? plainLaunches : tunedLaunches;
    for (const ConvLaunch& launch : plan(args, problem_.format.name)) {
      test_.enqueue(test_.kernel(launch.kernel), {launch.grid, launch.block}, {launch.args});
    }
  }
  test_.synchronize();
}

void ConvCase::callLibrary(const ConvArgs& args) {
  // The function may use a stream of its own, which would not wait for the inputs.
  GB10_CUDA(cuCtxSynchronize);
  test_.enter(Stage::kLaunch);
  const CUresult status = convLibrary().call(args, problem_.format.name, nullptr);
  keepReceipt(convLibrary().symbol().c_str(), status);
  if (status == CUDA_SUCCESS) return;
  // What it launched before it failed must not outlive the case.
  GB10_CUDA(cuCtxSynchronize);
  if (status == CUDA_ERROR_NOT_SUPPORTED && testsUsersLibrary()) {
    test_.unsupported(fmt::format("{} gave cudaErrorNotSupported.", convLibrary().symbol()));
  }
  throw DriverError(convLibrary().symbol().c_str(), status);
}

Bytes ConvCase::check() {
  test_.enter(Stage::kCompare);
  DeviceTensor::Contents output = output_.read();
  std::vector<std::string> faults;
  const ConvCheck result = checkConv(problem_, output.elements, kPoison);
  if (result.wrong > 0) faults.push_back(result.description);
  if (output.strayWrite) {
    faults.push_back(fmt::format("element {} from the output's base is in no row, yet was written",
                                 *output.strayWrite));
  }
  const bool rereads =
      problem_.input.size() <= kLargestRereadInput && !input_.isSparse() && !weights_.isSparse();
  if (rereads && !(input_.stillHolds(problem_.input) && weights_.stillHolds(problem_.weights) &&
                   (!problem_.hasBias || bias_.stillHolds(problem_.bias)))) {
    faults.emplace_back("the conv wrote to its inputs");
  }
  faults.empty() ? test_.compared() : test_.mismatch(join(faults, "; "));
  return std::move(output.elements);
}

}  // namespace gb10
