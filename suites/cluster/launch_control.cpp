// Cluster launch control: running clusters cancel others and take over their work.
#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/work_stealing.h"
#include "suites/common/windows.h"

namespace gb10 {
namespace {

constexpr char kFeature[] = "cluster launch control";
constexpr char kFile[] = "cluster/cluster_launch_control.cu";

Citation tryCancelSection() { return isaSynchronization("clusterlaunchcontrol-try-cancel"); }

void checkStealing(Case& test) {
  const Kernel kernel = test.kernel("k_launch_control");
  LaunchShape shape = windowShape(test, kernel, 1);
  const Dim3 cluster = shape.cluster.value_or(Dim3());
  // Far more than run at once, so that there is something to cancel.
  const auto clusters =
      static_cast<unsigned>(40 * test.device().multiprocessors() / cluster.count());
  shape.grid = cluster * (test.params().is("dimensions", 1) ? clusters : Dim3(clusters / 15, 5, 3));

  const size_t blocks = shape.grid.count();
  const Buffer visits = test.input(std::vector<uint32_t>(blocks));
  const Buffer workers = test.output(blocks);
  const Buffer mishaps = test.input(std::vector<uint32_t>(1));
  test.launch(kernel, shape,
              {visits, workers, mishaps, test.input(std::vector<uint32_t>(1 + blocks))});

  if (const uint32_t count = test.read(mishaps)[0]) {
    test.mismatch(fmt::format("{} responses never came or named no block of the grid.", count));
  }
  const bool doneOnce =
      test.expectEqual("counts of the threads that did a block's work", test.read(visits),
                       std::vector(blocks, static_cast<uint32_t>(shape.block.count())));
  const Stealing stealing = examineStealing(shape.grid, cluster, test.read(workers));
  test.measure("stolen_blocks", stealing.stolenBlocks);
  if (!stealing.violation.empty()) {
    test.mismatch(stealing.violation);
  } else if (doneOnce && stealing.stolenBlocks == 0) {
    // The ISA lets any request fail, so this is no failure, but it is no pass either.
    test.expect("some_request_succeeds");
    test.deviation("No request succeeded, although most of the grid was waiting to start.");
  }
}

Matrix singleBlocks() {
  return Matrix().axis("dimensions", {1, 3}).axis("block", {1, 128}).axis("smem", {16384, "max"});
}

Matrix wholeClusters() { return singleBlocks().axis("cluster", {2, 8, Dim3(2, 2)}); }

Build inSoftware(const Params& params) {
  Build build{.file = kFile, .defines = {"IN_SOFTWARE"}};
  if (params.find("cluster")) build.defines.emplace_back("MULTICAST");
  return build;
}

}  // namespace

GB10_PROBE(cluster, LaunchControl,
           {.about = "Blocks cancel others and do their work, and all work is done exactly once.",
            .source = tryCancelSection(),
            .feature = kFeature,
            .instructions = {"clusterlaunchcontrol"},
            .matrix = singleBlocks(),
            .build = Build{.file = kFile,
                           .needs = {"clusterlaunchcontrol.try_cancel"},
                           .opcodes = {"UGETNEXTWORKID.SELFCAST"}},
            .omittable = true,
            .run = checkStealing})

GB10_PROBE(cluster, LaunchControlMulticast,
           {.about = "Clusters cancel others, and the response reaches each of their blocks.",
            .source = tryCancelSection(),
            .feature = kFeature,
            .instructions = {"clusterlaunchcontrol*multicast"},
            .matrix = wholeClusters(),
            .build = Build{.file = kFile,
                           .defines = {"MULTICAST"},
                           .needs = {"clusterlaunchcontrol.try_cancel.multicast"},
                           .opcodes = {"UGETNEXTWORKID.BROADCAST"}},
            .omittable = true,
            .run = checkStealing})

GB10_PROBE(cluster, LaunchControlInSoftware,
           {.about = "The control for launch control: the same protocol and check, with atomics.",
            .source = tryCancelSection(),
            .matrix = singleBlocks() + wholeClusters(),
            .build = inSoftware,
            .omittable = true,
            .run = checkStealing})

}  // namespace gb10
