// The clock and the rates of arithmetic. docs/health.md describes the suite.
#include "fixtures/probe/meter.h"
#include "fixtures/probe/probe.h"
#include "fixtures/reference/mma/repeated_product.h"
#include "suites/health/loaded_forms.h"
#include "suites/health/monitor.h"
#include "suites/health/timed_load.h"

namespace gb10 {
namespace {

/// Runs the load once to warm up and then for each sample, and stops at a wrong answer.
void sampleLoad(Case& test, TimedLoad load, unsigned warmUpMs, unsigned samples, unsigned sampleMs,
                const std::function<void(const TimedLoad::Result&)>& take) {
  Monitor monitor(test);
  for (unsigned round = 0; round <= samples; ++round) {
    load.enqueue(round == 0 ? warmUpMs : sampleMs);
    monitor.lookOut();
    if (round == samples) monitor.sense();
    const TimedLoad::Result result = load.finish();
    if (!result.isRight) return;
    if (round > 0) take(result);
  }
  monitor.finish();
}

void measureClock(Case& test) {
  sampleLoad(test,
             {test,
              test.kernel("k_fp32_load"),
              {fp32Role<health::kFullTurnChains>(test.salt(), 32)},
              {test.salt()}},
             /*warmUpMs=*/150, /*samples=*/20, /*sampleMs=*/10,
             [&](const TimedLoad::Result& result) {
               Meter(test).sample("sm_clock_mhz", result.clockMhz);
               Meter(test).sample("fp32_tflop_s", result.rates[0] / 1e12);
             });
}

void measureTensorRate(Case& test) {
  const LoadedForm& form = loadedFormNamed(test.params().text("type"));
  const mma::Instruction& instruction = form.instruction;
  test.record("ptx", instruction.ptx());
  const Kernel kernel = test.kernel("k_mma_load");
  const mma::RepeatedProduct product(instruction, test.random());
  const std::string figure =
      "mma_" + form.name + (instruction.a.isInteger() ? "_top_s" : "_tflop_s");
  sampleLoad(test,
             {test,
              kernel,
              {{"tensor cores", product.signatureOfLane, 16, product.operations()}},
              {test.input(product.words), test.input(product.starts)}},
             /*warmUpMs=*/10, /*samples=*/12, /*sampleMs=*/6, [&](const TimedLoad::Result& result) {
               Meter(test).sample(figure, result.rates[0] / 1e12);
             });
}

Matrix everyType() {
  std::vector<Value> names;
  for (const LoadedForm& form : loadedForms()) names.emplace_back(form.name);
  return Matrix().axis("type", names);
}

}  // namespace

GB10_PROBE(health, Clock,
           {.about = "Under a full FP32 load the answers are right, and the clock, as a kernel "
                     "counts it, is not stuck low.",
            .source = ownReference("https://github.com/hoesing/spark-gpu-throttle-check"),
            .build = Build{.file = "health/health_fp32.cu", .opcodes = {"FFMA"}},
            .moreBuilds = std::vector{timingBuild()},
            .omittable = true,
            .run = measureClock})

GB10_PROBE(
    health, TensorRate,
    {.about = "At their full rate the tensor cores give exact answers, and that rate is as usual.",
     .source = isaSection("warp-level-matrix-instructions-mma"),
     .matrix = everyType(),
     .build =
         [](const Params& params) {
           return loadedFormNamed(params.text("type")).buildOf("health/health_mma.cu");
         },
     .moreBuilds = std::vector{timingBuild()},
     .omittable = true,
     .run = measureTensorRate})

}  // namespace gb10
