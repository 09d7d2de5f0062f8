#include "suites/common/windows.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "fixtures/reference/bulk_reduction.h"

namespace gb10 {
namespace {

// Small blocks are always tried, since refusing a cluster of those is a finding.
void requireRoomForCluster(Case& test, const Kernel& kernel, const LaunchShape& shape) {
  if (shape.sharedBytes <= kUsualSharedBytes && shape.block.count() <= 128) return;
  unsigned largest = 0;
  try {
    largest = largestCluster(test, kernel, shape);
  } catch (const DriverError& error) {
    if (error.code() != CUDA_ERROR_NOT_SUPPORTED) throw;
    test.unsupported(fmt::format("Whether the cluster fits is not known: {}.", error.what()));
  }
  if (shape.cluster->count() > largest) {
    test.unsupported(
        fmt::format("The driver says that a cluster holds at most {} blocks of {} "
                    "threads and {} bytes of shared memory.",
                    largest, shape.block.count(), shape.sharedBytes));
  }
}

}  // namespace

LaunchShape windowShape(Case& test, const Kernel& kernel, unsigned groups) {
  if (test.params().is("smem", "max")) {
    const int taken = kernel.function->attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    test.resolve("smem", test.device().maxSharedBytes() - taken);
  }
  const Params& params = test.params();
  LaunchShape shape{.grid = groups,
                    .block = params.find("block") ? params.dim3("block") : Dim3(128),
                    .sharedBytes = params.find("smem") ? params.count("smem") : kUsualSharedBytes};
  // A driver routine that is linked in at load may need more registers than the kernel itself.
  const int mostThreads = kernel.function->attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (std::cmp_greater(shape.block.count(), mostThreads)) {
    test.unsupported(fmt::format("The kernel's registers allow {} threads a block.", mostThreads));
  }
  if (params.find("cluster")) {
    shape.cluster = params.dim3("cluster");
    shape.grid = shape.grid * *shape.cluster;
    requireRoomForCluster(test, kernel, shape);
  }
  return shape;
}

unsigned largestCluster(Case& test, const Kernel& kernel, LaunchShape shape) {
  test.enter(Stage::kConfigure);
  shape.cluster.reset();
  kernel.function->configure(shape);
  int size = 0;
  GB10_CUDA(cuOccupancyMaxPotentialClusterSize, &size, kernel.function->handle(),
            LaunchConfig(shape).get());
  return static_cast<unsigned>(std::max(size, 0));
}

Windows::Windows(const LaunchShape& shape)
    : bytes(shape.sharedBytes - kControlBytes), words(shape.grid.count() * bytes / 4, kPoison) {}

void Windows::expectIn(Case& test, const std::vector<uint32_t>& actual) const {
  test.expectEqual("words of shared memory", actual, words, [this](size_t index) {
    return fmt::format("block {}, byte {} of its window", index * 4 / bytes, index * 4 % bytes);
  });
}

void expectWaitsCompleted(Case& test, Buffer<uint32_t> completed) {
  test.expectEqual("flags that say whether a wait on an mbarrier ended in time",
                   test.read(completed), std::vector<uint32_t>(completed.size(), 1),
                   [](size_t block) { return fmt::format("block {}", block); });
}

std::optional<Reduction> reductionOf(const Params& params) {
  if (!params.find("op")) return std::nullopt;
  return reductionNamed(params.text("op"));
}

void randomize(Case& test, std::vector<uint32_t>& words) {
  if (const std::optional<Reduction> reduction = reductionOf(test.params())) {
    makeOperands(reduction->type, test.random(), bytesIn(words));
  } else {
    words = test.random().bits(words.size());
  }
}

std::vector<Value> commonReductions() {
  return {"add.u32", "add.s32", "add.u64", "min.u32", "min.s32", "max.u32",
          "max.s32", "inc.u32", "dec.u32", "and.b32", "or.b32",  "xor.b32"};
}

}  // namespace gb10
