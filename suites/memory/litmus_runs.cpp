#include "suites/memory/litmus_runs.h"

#include <algorithm>

#include "suites/common/forms.h"

namespace gb10 {
namespace {

using litmus::kLineWords;
using litmus::kMostRoles;
using litmus::Op;

constexpr unsigned kRounds = 16;

template <class T = unsigned>
T oneOf(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.next() % choices.size()];
}

Buffer<uint32_t> zeros(Case& test, size_t count) {
  const Buffer buffer = test.output(count);
  GB10_CUDA(cuMemsetD32, buffer.address(), 0, count);
  return buffer;
}

}  // namespace

LitmusRuns::LitmusRuns(Case& test)
    : test_(test),
      play_(test.kernel(kernelOfForm("litmus", test.params().text("scope")))),
      tally_(test.kernel("k_tally")) {
  const unsigned blocks = std::max(test.device().multiprocessors() / kMostRoles, 1U) * kMostRoles;
  shape_.grid = blocks;
  // The roles of a team are as far apart as the scope allows, or nearer.
  arena_ = {.rounds = kRounds, .instances = 32 * blocks, .span = blocks};
  if (test.params().is("scope", "cta")) arena_.span = 1;
  if (test.params().is("scope", "cluster")) {
    arena_.span = kMostRoles;
    shape_.cluster = kMostRoles;
  }
  arena_.locations = zeros(test, instancesPerRun() * litmus::kMostLocations * kLineWords).address();
  arena_.seen = test.input(std::vector(instancesPerRun() * kMostRoles, ~0U)).address();
  arena_.meetings = zeros(test, size_t{blocks} * kLineWords).address();
  scratch_ = zeros(test, size_t{litmus::kScratchLines} * kLineWords);
}

LitmusRuns::Counts LitmusRuns::newCounts() {
  return test_.input(std::vector<litmus::Sightings>(litmus::kOutcomes));
}

// A choice that is listed twice did best on an H200. Hammering from every block did no better than
// from every third, and took several times as long.
StressSetting LitmusRuns::drawSetting(unsigned roleCount) {
  Random& random = test_.random();
  litmus::Stress stress{.patience = oneOf(random, {0U, 64U}),
                        .jitter = oneOf(random, {0U, 500U, 2000U, 2000U}),
                        .warms = oneOf(random, {0U, 1U, 1U}),
                        .burst = oneOf(random, {0U, 4U, 4U, 16U, 16U}),
                        .loadsBurstToo = oneOf(random, {0U, 1U}),
                        .hammerEvery = oneOf(random, {3U, 11U}),
                        .hammer = oneOf(random, {Op::kLoad, Op::kStore, Op::kStore, Op::kReduce}),
                        .firstLine = random.word() % litmus::kScratchLines,
                        .lineCount = oneOf(random, {1U, 4U, 32U, 1024U}),
                        .scatters = oneOf(random, {0U, 1U, 1U}),
                        .scratch = scratch_.address()};
  for (unsigned& stride : stress.stride) stride = oneOf(random, {1U, 8U, kLineWords});
  const unsigned apart = 1 + random.word() % std::max<unsigned>(arena_.span / kMostRoles, 1);
  for (unsigned role = 0; role < kMostRoles; ++role) stress.blocksAway[role] = role * apart;
  // A reader in its writer's block may see a store before the others do.
  if (roleCount > 2 && random.word() % 3 == 0) {
    stress.blocksAway[1] = stress.blocksAway[0];
    stress.blocksAway[3] = stress.blocksAway[2];
  }
  return {stress, oneOf(random, {0U, 1U, 4U, 4U})};
}

void LitmusRuns::run(const litmus::Program& program, const StressSetting& setting, Counts counts) {
  constexpr unsigned kTallyThreads = 32 * kMostRoles;
  shape_.block = 32 * (kMostRoles + setting.hammeringWarps);
  test_.enqueue(play_, shape_, {program, setting.stress, arena_});
  test_.enqueue(
      tally_,
      {.grid = static_cast<unsigned>(instancesPerRun() / kTallyThreads), .block = kTallyThreads},
      {program, setting.stress, arena_, counts});
}

}  // namespace gb10
