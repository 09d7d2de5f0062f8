// The long load of `run --soak`.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "fixtures/probe/meter.h"
#include "fixtures/probe/probe.h"
#include "fixtures/reference/mma/repeated_product.h"
#include "reports/health/figures.h"
#include "reports/health/telemetry.h"
#include "suites/common/units/unit_check.h"
#include "suites/health/loaded_forms.h"
#include "suites/health/monitor.h"
#include "suites/health/tested_memory.h"
#include "suites/health/timed_load.h"

namespace gb10 {
namespace health {
namespace {

constexpr unsigned kLaunchesASecond = 4;

std::vector<Build> moreBuilds() {
  std::vector builds = {timingBuild(), TestedMemory::build()};
  for (const units::Group& group : units::allGroups()) builds.push_back(group.build);
  return builds;
}

/// The work of the suite `units`, a group at a time, with new operands in every round.
class UnitRounds {
 public:
  explicit UnitRounds(Case& test) : groups_(groupsOn(test.target())), check_(test, groups_) {}

  /// The host's part, for which there is time while a load runs. False after a mismatch.
  bool judgeLastAndDrawNext() {
    if (!judgeLast()) return false;
    check_.draw(*groups_[next_++ % groups_.size()]);
    return true;
  }
  void launch() {
    check_.launch();
    isLaunched_ = true;
  }
  /// Goes on, with no load between, until so many more groups have been judged or one is wrong.
  void finish(size_t more) {
    for (; more > 0 && judgeLastAndDrawNext(); --more) launch();
    judgeLast();
  }

  size_t wholeRound() const { return groups_.size(); }
  size_t restOfFirstRound() const { return groups_.size() - std::min(next_, groups_.size()); }
  uint64_t rounds() const { return check_.rounds(); }

 private:
  static std::vector<const units::Group*> groupsOn(Target target) {
    std::vector<const units::Group*> groups;
    for (const units::Group& group : units::allGroups()) {
      if (group.build.isProvidedBy(target)) groups.push_back(&group);
    }
    return groups;
  }

  bool judgeLast() { return !std::exchange(isLaunched_, false) || check_.judge(); }

  std::vector<const units::Group*> groups_;
  units::UnitCheck check_;
  size_t next_ = 0;
  bool isLaunched_ = false;
};

/// What is left of the launch's share of a second after the units' turn, but at least half of it.
unsigned millisecondsOf(uint64_t launch, std::chrono::steady_clock::time_point start) {
  constexpr int64_t kShare = 1000 / kLaunchesASecond;
  const int64_t spent = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
  return std::clamp(static_cast<int64_t>(launch) * kShare - spent, kShare / 2, kShare) - 2;
}

void soak(Case& test) {
  Meter(test).widenBudget(MemoryBudget::Size::kSafeShare);
  const Kernel kernel = test.kernel("k_soak");
  const mma::Instruction& instruction = loadedFormNamed("bf16").instruction;
  const mma::RepeatedProduct product(instruction, test.random());
  const size_t memoryWarps = size_t{kSoakMemoryWarps} * test.device().multiprocessors();
  const uint64_t bytesOfAllWarps = memoryWarps * kSoakPieceWords * sizeof(uint64_t);
  UnitRounds units(test);
  Monitor monitor(test);
  TestedMemory memory(test, bytesOfAllWarps);
  const SoakMemory region{memory.address(), memory.bytes() / bytesOfAllWarps, test.random().next()};
  memory.enqueueWrite(passOfAllPatterns(0, region.seed));
  memory.passThroughHost(passOfAllPatterns(0, region.seed));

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
  const auto start = std::chrono::steady_clock::now();
  TimedLoad::Result last;
  for (uint64_t launch = 1; launch <= launches; ++launch) {
    load.enqueue(millisecondsOf(launch, start));
    monitor.lookOut();
    // The disk and the sensors are waited for while the GPU works.
    if (launch % kLaunchesASecond == 0) {
      monitor.sense({{std::string(telemetry::kClock), std::round(last.clockMhz)}});
      Meter(test).sample(kSoakClock, last.clockMhz);
    }
    if (!units.judgeLastAndDrawNext()) return;
    // The units' vote may name what went wrong, while the chip is still hot.
    if (!memory.isRightSoFar() || !(last = load.finish()).isRight)
      return units.finish(units.wholeRound());
    memory.giveWayToHost();
    units.launch();
    test.showProgress();
  }
  units.finish(units.restOfFirstRound());
  monitor.finish();
  test.measure(telemetry::kUnitRounds, units.rounds());
  test.measure("memory_passes", std::ranges::min(test.peek(visits)) / region.piecesPerWarp);
  test.measure("last_tensor_tflop_s", std::round(last.rates[0] / 1e12));
  test.measure("last_fp32_tflop_s", std::round(last.rates[1] / 1e12));
  test.measure("last_memory_gb_s", std::round(last.rates[2] / 1e9));
}

}  // namespace
}  // namespace health

GB10_PROBE(health, Soak,
           {.about = "Tensor cores, FP32 and memory, all loaded at once for as long as --soak "
                     "says, give exact answers, and the hot units agree in every instruction.",
            .source = ownReference(
                "https://github.com/tonyd2wild/"
                "DeepSeek-v4-Flash-Vision-Exp-DSpark-1M-NVFP4-KV-2x-DGX-Spark/issues/31"),
            .matrix = Matrix().where([&](const Params&) { return settings.soakSeconds > 0; }),
            .build = loadedFormNamed("bf16").buildOf("health/health_soak.cu"),
            .moreBuilds = [](const Params&) { return health::moreBuilds(); },
            .omittable = true,
            .traits = {Trait::kSoak},
            .run = health::soak})

}  // namespace gb10
