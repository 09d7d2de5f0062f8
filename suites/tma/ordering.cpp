// The fences and waits that order bulk copies, which use the async proxy, with ordinary accesses.
#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "suites/common/forms.h"
#include "suites/common/twins.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr uint32_t kRounds = 4;
/// The kernels take a multiple of 1024 words.
constexpr unsigned kChunkWords = 1024;

void checkAsyncProxy(Case& test) {
  const std::string& ordering = test.params().text("ordering");
  const Kernel kernel = test.kernel(kernelOfForm("", ordering));
  // Several blocks on a multiprocessor hold each other's accesses up.
  const LaunchShape shape{.grid = 4U * test.device().multiprocessors(),
                          .block = 32,
                          .sharedBytes = kControlBytes + 4 * kChunkWords};
  const CopyMemory in(test, shape.grid.count() * kRounds * kChunkWords * 4);
  const auto passOn = [&](bool ordered) {
    const Buffer out = test.output(in.words.size());
    test.launch(kernel, shape,
                {in.buffer, test.output(in.words.size()), out, kRounds, uint32_t{ordered}});
    return out;
  };

  test.expectEqual("words", test.read(passOn(true)), in.words, [](size_t index) {
    return fmt::format("block {}, round {}, word {}", index / kChunkWords / kRounds,
                       index / kChunkWords % kRounds, index % kChunkWords);
  });
  measureTwins(test, {{ordering, wrongRounds(test.peek(passOn(false)), in.words, kChunkWords)}});
}

}  // namespace

GB10_PROBE(tma, AsyncProxy,
           {.about = "A bulk copy sees the stores before fence.proxy.async, and loads after its "
                     "wait see the copy.",
            .source = isaSection("async-proxy"),
            .feature = "async proxy ordering",
            .instructions = {"fence.proxy.async"},
            .matrix = Matrix().axis("ordering", {"shared_fence", "global_fence", "wait_group",
                                                 "mbarrier_wait"}),
            .build = Build{.file = "tma/tma_ordering.cu",
                           .opcodes = {{"FENCE.VIEW.ASYNC", "", "k_shared_fence"},
                                       {"FENCE.VIEW.ASYNC", "", "k_global_fence"},
                                       {"UTMACMDFLUSH", "", "k_wait_group"},
                                       {"SYNCS.PHASECHK", "", "k_mbarrier_wait"}}},
            .whyNotOmittable = kTwinsStandForOmission,
            .run = checkAsyncProxy})

}  // namespace gb10
