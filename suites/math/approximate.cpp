#include <bit>
#include <chrono>

#include <fmt/format.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/approximation.h"
#include "suites/math/table.h"

namespace gb10 {
namespace {

using enum Approximation;

void reportSurvey(Case& test, const ErrorSurvey& survey) {
  if (!survey.isTrustworthy()) return test.mismatch(survey.problem());
  test.record("worst", survey.describeWorst());
  test.record("share_of_bound", survey.worstShare());
  if (survey.problem().empty()) return test.compared();
  test.mismatch(survey.problem(), {{"share_of_bound", survey.worstShare()}});
}

// 2^26 inputs. Judging one takes up to 70 FP64 instructions, and a GB10 does two a clock on each
// of its 48 SMs, so that a launch there should take about 20 ms.
constexpr unsigned kSlicesPerLaunch = 256;

struct SweptForm {
  std::string name;
  Approximation function;
  bool flushes;
  std::string opcode;
  std::string expression;

  const std::string& instruction() const { return name; }
};

std::vector<SweptForm> listSweptForms() {
  std::vector<SweptForm> forms;
  for (const ApproximateForm& form : approximateF32Forms()) {
    forms.push_back({form.instruction(), form.function, form.flushes, form.opcode,
                     fmt::format("PTX(\"{} %0, {}%1;\")", form.instruction(),
                                 form.operands == 2 ? "%2, " : "")});
  }
  forms.push_back({"expf", kExpf, false, "MUFU.EX2 ", "expf(x)"});
  forms.push_back({"fast.expf", kFastExpf, false, "MUFU.EX2 ", "__expf(x)"});
  forms.push_back({"silu", kSilu, false, "MUFU.EX2 ", "x / (1 + expf(-x))"});
  forms.push_back({"fast.silu", kSilu, false, "MUFU.EX2 ", "__fdividef(x, 1 + __expf(-x))"});
  return forms;
}

const std::vector<SweptForm>& sweptForms() {
  static const std::vector<SweptForm> forms = listSweptForms();
  return forms;
}

Build sweepBuild() {
  Build build{.file = "math/math_sweep.cu",
              .name = "Approximate",
              .options = {"-default-device"},
              .prelude = "#define FORMS"};
  for (const SweptForm& form : sweptForms()) {
    build.prelude += fmt::format(" \\\n  SWEEP({}, {}, {}, {})", kernelFor(form.name),
                                 static_cast<int>(form.function), form.flushes, form.expression);
    build.opcodes.emplace_back(form.opcode, "", kernelFor(form.name));
  }
  build.prelude += '\n';
  return build;
}

// A slice without a bound has no output that could be called wrong.
std::vector<WorstInput> readWorstInputs(Case& test, Buffer<WorstInput> buffer) {
  std::vector<WorstInput> slices = test.peek(buffer);
  std::vector<uint32_t> outputs;
  for (const WorstInput& slice : slices) {
    if (slice.share >= 0) outputs.push_back(slice.output);
  }
  test.offerToSabotage(std::span(outputs));
  auto output = outputs.begin();
  for (WorstInput& slice : slices) {
    if (slice.share >= 0) slice.output = *output++;
  }
  return slices;
}

// The CPU sees only what the GPU picks, so the GPU must prove that it picks out one bad output.
void checkThatOneErrorIsFound(Case& test, const Kernel& kernel, Buffer<WorstInput> results) {
  constexpr uint32_t kTopExponentBit = 1U << 30;
  const auto input = std::bit_cast<uint32_t>(static_cast<float>(test.random().real(1, 2)));
  const uint32_t slice = input / kSliceSize;
  test.launch(kernel, {.block = kSliceThreads},
              {slice, test.salt(), input, kTopExponentBit, results});
  const WorstInput found = test.peek(results)[slice];
  if (found.input != input || !(found.share > 1)) {
    test.mismatch(
        fmt::format("the sweep missed an error that was planted at the input {:#x}", input));
  }
}

void checkSweep(Case& test) {
  const SweptForm& form = formOf(sweptForms(), test.params());
  const Kernel kernel = test.kernel(kernelFor(form.name));
  const Buffer results = test.output<WorstInput>(kSliceCount);
  const auto start = std::chrono::steady_clock::now();
  for (uint32_t first = 0; first < kSliceCount; first += kSlicesPerLaunch) {
    test.enqueue(kernel, {.grid = kSlicesPerLaunch, .block = kSliceThreads},
                 {first, test.salt(), uint32_t{0}, uint32_t{0}, results});
  }
  test.synchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  test.measure("sweep_ms", time.count());

  ErrorSurvey survey;
  uint32_t slice = 0;
  for (const WorstInput& found : readWorstInputs(test, results)) {
    survey.addSlice(form.function, form.flushes, test.salt(), slice++, found);
  }
  if (survey.isTrustworthy()) checkThatOneErrorIsFound(test, kernel, results);
  reportSurvey(test, survey);
}

Build halfBuild() {
  Build build{.name = "ApproximateHalf", .needs = {"tanh.bf16x2", "ex2.bf16x2"}};
  for (const ApproximateForm& form : approximateHalfForms()) addKernel(build, form);
  return build;
}

void checkHalf(Case& test) {
  const ApproximateForm& form = formOf(approximateHalfForms(), test.params());
  const Kernel kernel = test.kernel(kernelFor(form.instruction()));
  std::vector<Operands> operands;
  for (uint64_t code = 0; code <= UINT16_MAX; ++code) {
    operands.push_back({code});
    if (form.packed) operands.push_back({UINT16_MAX - code});
  }
  const std::vector<uint64_t> results = runTable(test, kernel, form, operands);

  const auto valueOf = [&](uint64_t code) { return static_cast<float>(decode(form.format, code)); };
  ErrorSurvey survey;
  for (size_t i = 0; i < results.size(); ++i) {
    survey.add({.function = form.function,
                .flushes = form.flushes,
                .input = valueOf(operands[i][0]),
                .output = valueOf(results[i])});
  }
  reportSurvey(test, survey);
}

}  // namespace

GB10_SUITE(math, {.title = "Accuracy of arithmetic", .place = 150})

GB10_PROBE(
    math, Approximate,
    {.about = "An approximate f32 function keeps its stated bound on each of the 2^32 inputs.",
     .source = isaSection("floating-point-instructions"),
     .feature = "approximate functions (f32)",
     .matrix = matrixOf(sweptForms()),
     .build = sweepBuild(),
     .omittable = true,
     .run = checkSweep})

GB10_PROBE(math, ApproximateHalf,
           {.about = "An approximate 16-bit function keeps its stated bound on each input.",
            .source = isaSection("half-precision-floating-point-instructions"),
            .feature = "approximate functions (f16, bf16)",
            .matrix = matrixOf(approximateHalfForms()),
            .build = halfBuild(),
            .omittable = true,
            .run = checkHalf})

}  // namespace gb10
