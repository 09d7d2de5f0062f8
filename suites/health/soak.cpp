// The long load of `run --soak`.
#include <algorithm>
#include <cmath>

#include "fixtures/probe/meter.h"
#include "fixtures/probe/probe.h"
#include "fixtures/reference/mma/repeated_product.h"
#include "reports/health/figures.h"
#include "reports/health/telemetry.h"
#include "suites/health/loaded_forms.h"
#include "suites/health/monitor.h"
#include "suites/health/tested_memory.h"
#include "suites/health/timed_load.h"

namespace gb10 {
namespace health {
namespace {

constexpr unsigned kLaunchesASecond = 4;

/// On a GB10 the host goes down when its memory runs out, and this case holds much of it.
void stopIfMemoryRunsOut(const Case& test) {
  constexpr uint64_t kLeastAvailable = uint64_t{1} << 30;
  if (test.device().isIntegrated() && test.device().availableBytes() < kLeastAvailable)
    throw EnvironmentError(
        "other work has taken nearly all the memory, so the soak gave its own back");
}

void soak(Case& test) {
  Meter(test).widenBudget();
  const Kernel kernel = test.kernel("k_soak");
  const mma::Instruction& instruction = loadedFormNamed("bf16").instruction;
  const mma::RepeatedProduct product(instruction, test.random());
  const size_t memoryWarps = size_t{kSoakMemoryWarps} * test.device().multiprocessors();
  const uint64_t bytesOfAllWarps = memoryWarps * kSoakPieceWords * sizeof(uint64_t);
  Monitor monitor(test);
  TestedMemory memory(test, bytesOfAllWarps);
  const SoakMemory region{memory.address(), memory.bytes() / bytesOfAllWarps, test.random().next()};
  memory.enqueueWrite(soakPass(0, region.seed));
  memory.passThroughHost(soakPass(0, region.seed));

  Role memoryRole{.name = "memory",
                  .warps = kSoakMemoryWarps,
                  .amount = 2.0 * kSoakPieceWords * sizeof(uint64_t)};
  memoryRole.signatures.fill(kSoakWordsPerThread);
  const Buffer visits = test.input(std::vector<uint64_t>(memoryWarps));
  TimedLoad load(test, kernel,
                 {{"tensor cores", product.signatureOfLane, kSoakTensorWarps, product.operations()},
                  fp32Role<kSoakTurnChains>(test.salt(), kSoakFp32Warps),
                  memoryRole},
                 {test.input(product.words), test.input(product.starts), test.salt(), region,
                  visits, memory.log()});
  const uint64_t launches = kLaunchesASecond * test.settings().soakSeconds;
  TimedLoad::Result last;
  for (uint64_t launch = 1; launch <= launches; ++launch) {
    load.enqueue(1000 / kLaunchesASecond - 2);
    monitor.lookOut();
    // The disk and the sensors are waited for while the GPU works.
    if (launch % kLaunchesASecond == 0) {
      monitor.sense({{std::string(telemetry::kClock), std::round(last.clockMhz)}});
      Meter(test).sample(kSoakClock, last.clockMhz);
      stopIfMemoryRunsOut(test);
    }
    if (!memory.isRightSoFar() || !(last = load.finish()).isRight) return;
    test.showProgress();
  }
  monitor.finish();
  test.measure("memory_passes", std::ranges::min(test.peek(visits)) / region.piecesPerWarp);
  test.measure("last_tensor_tflop_s", std::round(last.rates[0] / 1e12));
  test.measure("last_fp32_tflop_s", std::round(last.rates[1] / 1e12));
  test.measure("last_memory_gb_s", std::round(last.rates[2] / 1e9));
}

}  // namespace
}  // namespace health

GB10_PROBE(health, Soak,
           {.about = "Tensor cores, FP32 and memory, all loaded at once for as long as --soak "
                     "says, give exact answers.",
            .source = ownReference(
                "https://github.com/tonyd2wild/"
                "DeepSeek-v4-Flash-Vision-Exp-DSpark-1M-NVFP4-KV-2x-DGX-Spark/issues/31"),
            .matrix = Matrix().where([&](const Params&) { return settings.soakSeconds > 0; }),
            .build = loadedFormNamed("bf16").buildOf("health/health_soak.cu"),
            .moreBuilds = std::vector{timingBuild(), TestedMemory::build()},
            .omittable = true,
            .traits = {Trait::kSoak},
            .run = health::soak})

}  // namespace gb10
