// Litmus tests in which the CPU plays one role and a kernel the other, in memory that they share.
// Neither waits for the other: each stores ever higher counts, on many pairs of words.
#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/litmus.h"
#include "fixtures/reference/racing_counts.h"
#include "suites/common/host_memory.h"
#include "suites/common/twins.h"
#include "suites/memory/builds.h"

namespace gb10 {
namespace {

using litmus::Op;

constexpr unsigned kPairs = 32;
constexpr unsigned kGpuRounds = 256;
constexpr unsigned kRaces = 8;

uint32_t perform(Op op, uint32_t& word, uint32_t count) {
  const std::atomic_ref shared(word);
  if (op == Op::kLoadAcquire) return shared.load(std::memory_order_acquire);
  if (op == Op::kLoad || op == Op::kLoadWeak) return shared.load(std::memory_order_relaxed);
  if (op == Op::kStoreRelease) {
    shared.store(count, std::memory_order_release);
  } else {
    shared.store(count, std::memory_order_relaxed);
  }
  return 0;
}

class Racetrack {
 public:
  Racetrack(Case& test, unsigned cpuRole)
      : test_(test),
        kernel_(test.kernel("k_against_cpu")),
        host_(test, test.params().text("memory"), 2 * kRegionWords),
        loaded_(test.output<RacingCounts::Loaded>(size_t{kPairs} * kGpuRounds)),
        scratch_(test.output(size_t{litmus::kScratchLines} * litmus::kLineWords)),
        cpuRole_(cpuRole) {}

  /// Runs the two roles against each other, and gives how many rounds saw what is forbidden.
  uint64_t race(const litmus::Program& program, unsigned number) {
    // One location's words are side by side, so that a warp reaches them at once. The other's have
    // a line each.
    scattered_ = number % 2;
    const litmus::Stress stress{.burst = number / 2 % 4 * 8,
                                .lineCount = number % 4 < 2 ? 4U : 32U,
                                .scatters = 1,
                                .scratch = scratch_.address()};
    std::ranges::fill(host_.words(), 0);
    const litmus::Role& gpu = program.roles[1 - cpuRole_];
    RacingCounts counts(program.roles[cpuRole_], kPairs, kGpuRounds);
    {
      std::atomic_flag hasStarted;
      const std::jthread cpu([&](const std::stop_token& kernelEnded) {
        hasStarted.test_and_set();
        hasStarted.notify_one();
        playCpu(program.roles[cpuRole_], counts, kernelEnded);
      });
      hasStarted.wait(false);
      test_.launch(
          kernel_, {.block = kPairs},
          {gpu, stress, kGpuRounds, host_.address(indexOf(gpu.first, 0)), strideOf(gpu.first),
           host_.address(indexOf(gpu.second, 0)), strideOf(gpu.second), loaded_});
    }
    std::vector<uint32_t> lastCounts;
    for (const litmus::Access& access : {gpu.first, gpu.second}) {
      for (unsigned pair = 0; pair < kPairs && access.writes(); ++pair) {
        lastCounts.push_back(host_.words()[indexOf(access, pair)]);
      }
    }
    test_.expectEqual("the kernel's last counts", lastCounts,
                      std::vector(lastCounts.size(), kGpuRounds));
    const std::vector<RacingCounts::Loaded> loaded = test_.peek(loaded_);
    overlaps_ += counts.overlapped(loaded) ? 1 : 0;
    return counts.breaches(loaded);
  }

  /// In how many races the two sides were seen to run at the same time.
  unsigned overlaps() const { return overlaps_; }

 private:
  static constexpr size_t kRegionWords = size_t{kPairs} * litmus::kLineWords;

  uint32_t strideOf(const litmus::Access& access) const {
    return access.location == scattered_ ? litmus::kLineWords : 1;
  }

  size_t indexOf(const litmus::Access& access, size_t pair) const {
    return access.location * kRegionWords + pair * strideOf(access);
  }

  void playCpu(const litmus::Role& role, RacingCounts& counts,
               const std::stop_token& kernelEnded) const {
    const std::span<uint32_t> words = host_.words();
    for (uint32_t count = 1; count < kPoison && !kernelEnded.stop_requested(); ++count) {
      for (unsigned pair = 0; pair < kPairs; ++pair) {
        const uint32_t first = perform(role.first.op, words[indexOf(role.first, pair)], count);
        if (role.fence != litmus::Fence::kNone) std::atomic_thread_fence(std::memory_order_seq_cst);
        const uint32_t second = perform(role.second.op, words[indexOf(role.second, pair)], count);
        counts.addCpuRound(pair, count, {first, second});
      }
    }
  }

  Case& test_;
  Kernel kernel_;
  HostWords host_;
  Buffer<RacingCounts::Loaded> loaded_;
  Buffer<uint32_t> scratch_;
  unsigned cpuRole_;
  unsigned scattered_ = 0;
  unsigned overlaps_ = 0;
};

void checkAgainstCpu(Case& test) {
  const Params& params = test.params();
  const litmus::Program& program =
      params.is("shape", "SB") ? litmusProgram("SB") : litmusProgram("MP", "accesses");
  const unsigned cpuRole = params.is("shape", "gpuToCpu") ? 1 : 0;
  Racetrack track(test, cpuRole);

  std::vector<uint64_t> breaches;
  for (unsigned race = 0; race < kRaces; ++race) breaches.push_back(track.race(program, race));
  test.offerToSabotage(std::span(breaches));
  test.expectEqual("counts of forbidden outcomes", breaches, std::vector<uint64_t>(kRaces),
                   [](size_t race) { return fmt::format("race {}", race); });

  // A twin gets no more races than the test itself has had.
  const unsigned races = track.overlaps();
  test.measure("races_that_overlapped", races);
  std::vector<Twin> twins;
  for (const WeakenedProgram& form : weakenedForms(program)) {
    Twin twin{fmt::format("{}_on_{}", form.lacks, form.role == cpuRole ? "cpu" : "gpu")};
    for (unsigned race = 0; race < races && !twin.isProvoked(); ++race) {
      twin.sightings += track.race(form.program, race);
    }
    twins.push_back(twin);
  }
  measureTwins(test, twins);
}

}  // namespace

GB10_PROBE(memory, CpuLitmus,
           {.about = "Release, acquire and sequential fences hold between the CPU and a kernel.",
            .source = isaSection("memory-consistency-model"),
            .feature = "CPU-GPU memory ordering",
            .matrix = Matrix()
                          .axis("memory", {"pinned", "pageable"})
                          .axis("shape", {"cpuToGpu", "gpuToCpu", "SB"}),
            .build = litmusBuild(),
            .whyNotOmittable = kTwinsStandForOmission,
            .traits = {Trait::kNeedsQuietHost},
            .run = checkAgainstCpu})

}  // namespace gb10
