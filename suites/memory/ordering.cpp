// Litmus tests of the memory consistency model.
#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/litmus.h"
#include "suites/common/forms.h"
#include "suites/memory/builds.h"

namespace gb10 {
namespace {

constexpr unsigned kThreads = 512;
constexpr unsigned kRounds = 64;
/// Warps 2n and 2n + 1 face each other, lane to lane.
constexpr unsigned kToOpposite = 32;

std::vector<Value> orderings() { return {"accesses", "fences", "atomics"}; }
constexpr uint32_t kNoOrdering = 3;

/// Facing warps are as far apart as the scope allows. So few blocks are all resident at once.
LaunchShape shapeOf(const Params& params) {
  const unsigned block = params.is("scope", "cta") ? 64 : 32;
  LaunchShape shape{.grid = kThreads / block, .block = block};
  if (params.is("scope", "cluster")) shape.cluster = 2;
  return shape;
}

Buffer<uint32_t> zeros(Case& test, size_t each = 1) {
  return test.input(std::vector<uint32_t>(kThreads * each));
}

void checkMessagePassing(Case& test) {
  const Params& params = test.params();
  const Kernel kernel = test.kernel(kernelOfForm("message_passing", params.text("scope")));
  const LaunchShape shape = shapeOf(params);
  const std::vector<uint32_t> messages = test.random().bits(size_t{kThreads} * kRounds);
  const auto exchange = [&](uint32_t ordering) {
    const Buffer received = test.output(messages.size());
    test.launch(
        kernel, shape,
        {test.input(messages), kRounds, ordering, test.output(kThreads), zeros(test), received});
    return received;
  };

  std::vector<uint32_t> expected;
  for (size_t index = 0; index < messages.size(); ++index) {
    expected.push_back(messages[(index / kRounds ^ kToOpposite) * kRounds + index % kRounds]);
  }
  test.expectEqual("messages", test.read(exchange(choiceOf(params, "ordering", orderings()))),
                   expected, byThread(shape.block.x, kRounds));

  const std::vector<uint32_t> unordered = test.peek(exchange(kNoOrdering));
  size_t stale = 0;
  for (size_t index = 0; index < expected.size(); ++index)
    stale += unordered[index] != expected[index];
  test.measure("stale_messages_without_ordering", stale);
}

/// What is wrong with each pair of threads that saw something forbidden.
std::vector<std::string> breachesIn(std::span<const uint32_t> seen) {
  std::vector<std::string> breaches;
  for (size_t thread = 0; thread < kThreads; ++thread) {
    if ((thread & kToOpposite) != 0) continue;
    const size_t other = thread + kToOpposite;
    const std::string breach = whyNotSequentiallyConsistent(seen.subspan(thread * kRounds, kRounds),
                                                            seen.subspan(other * kRounds, kRounds));
    if (!breach.empty())
      breaches.push_back(fmt::format("threads {} and {}: {}", thread, other, breach));
  }
  return breaches;
}

void checkStoreBuffering(Case& test) {
  constexpr uint32_t kStride = 264;
  const Kernel kernel = test.kernel(kernelOfForm("store_buffering", test.params().text("scope")));
  const auto count = [&](bool fenced) {
    const Buffer seen = test.output(size_t{kThreads} * kRounds);
    test.launch(kernel, shapeOf(test.params()),
                {kRounds, uint32_t{fenced}, kStride, zeros(test, kStride), seen});
    return seen;
  };
  const std::vector<uint32_t> seen = test.read(count(true));
  const std::vector<std::string> breaches = breachesIn(seen);
  expectNoBreach(test, breaches.empty() ? "" : breaches.front());
  test.measure("pairs_reordered_without_fence", breachesIn(test.peek(count(false))).size());
}

std::string featureOf(const Params& params) {
  return params.is("scope", "cluster") ? "cluster-scope atomics and fences" : "memory ordering";
}

Matrix everyScope() { return Matrix().axis("scope", {"cta", "cluster", "gpu", "sys"}); }

}  // namespace

GB10_PROBE(memory, MessagePassing,
           {.about = "A thread that acquires a flag sees what was written before its release.",
            .source = isaSection("release-acquire-patterns"),
            .feature = featureOf,
            .matrix = everyScope().axis("ordering", orderings()),
            .build = litmusBuild(),
            .whyNotOmittable = kOrderingMayHoldByChance,
            .run = checkMessagePassing})

GB10_PROBE(
    memory, StoreBuffering,
    {.about = "With fence.sc between them, the stores and loads of two threads form one order.",
     .source = isaSection("memory-consistency-model"),
     .feature = featureOf,
     .matrix = everyScope(),
     .build = litmusBuild(),
     .whyNotOmittable = kOrderingMayHoldByChance,
     .run = checkStoreBuffering})

}  // namespace gb10
