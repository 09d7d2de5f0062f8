#include <algorithm>

#include "fixtures/golden/launch_rules.h"
#include "fixtures/probe/probe.h"
#include "fixtures/reference/launch_identity.h"

namespace gb10 {
namespace {

const Citation kLaunchDoc =
    vendorDoc("https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__EXEC.html");
constexpr unsigned kStaticBytes = 4096;

const Build kIdentityBuild = {.file = "launch/launch.cu", .opcodes = {"STS", "LDS", "BAR.SYNC"}};

void checkBaseline(Case& test) {
  const unsigned threads = test.params().count("block");
  const Kernel kernel = test.kernel("k_baseline");
  const Buffer out = test.output(threads);
  test.launch(kernel, {.block = threads}, {out});
  std::vector<uint32_t> expected;
  for (unsigned thread = 0; thread < threads; ++thread) expected.push_back(2 * thread + 1);
  test.expectEqual("out", test.read(out), expected);
}

bool isOn(const Params& params, std::string_view axis) { return params.is(axis, true); }

bool hasCluster(const Params& params) { return !params.is("cluster", 0); }

unsigned limitWithoutOptIn(const Case& test) {
  return LaunchRules::of(test.target().sm).sharedBytesWithoutOptIn();
}

/// "max" is the most that the kernel may have with its opt-in or without, given its static memory.
unsigned resolveSharedBytes(Case& test) {
  const Params& params = test.params();
  if (params.at("smem").as<int64_t>() == nullptr) {
    const unsigned limit =
        params.is("opt_in", false) ? limitWithoutOptIn(test) : test.device().maxSharedBytes();
    const unsigned most = limit - (isOn(params, "static") ? kStaticBytes : 0);
    test.resolve("smem", params.is("smem", "max") ? most : most + 1);
  }
  return params.count("smem");
}

/// The axis "grid" counts clusters, as `load` does; "blocks" counts blocks.
LaunchShape shapeOf(Case& test) {
  const Params& params = test.params();
  LaunchShape shape{.block = params.dim3("block"),
                    .sharedBytes = resolveSharedBytes(test),
                    .optIn = !params.is("opt_in", false),
                    .nonPortableCluster = isOn(params, "non_portable")};
  if (hasCluster(params)) {
    if (test.device().attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) {
      test.unsupported("The device has no clusters.");
    }
    shape.cluster = params.dim3("cluster");
  }
  shape.grid = params.find("blocks") != nullptr ? params.dim3("blocks")
                                                : params.dim3("grid") * shape.cluster.value_or(1);
  return shape;
}

Kernel identityKernel(Case& test) {
  return test.kernel(isOn(test.params(), "static") ? "k_identity_static" : "k_identity");
}

void launchAndCompare(Case& test, const Kernel& kernel, const LaunchShape& shape) {
  const LaunchIdentity identity = {shape.grid,
                                   shape.block,
                                   shape.cluster.value_or(1),
                                   shape.sharedBytes,
                                   isOn(test.params(), "static") ? kStaticBytes : 0,
                                   test.salt()};
  const Buffer out = test.output(identity.wordCount());
  test.launch(kernel, shape, {out, test.salt(), shape.sharedBytes});
  test.expectEqual("words", test.read(out), identity.words(),
                   [&](size_t index) { return identity.describeWord(index); });
}

/// A size of shared memory is legal or not by the limit that the device reports.
void checkShape(Case& test) {
  const LaunchShape shape = shapeOf(test);
  const unsigned total = shape.sharedBytes + (isOn(test.params(), "static") ? kStaticBytes : 0);
  if (!shape.optIn && total > limitWithoutOptIn(test)) {
    test.expect("shared_memory_without_opt_in");
  } else if (total > test.device().maxSharedBytes()) {
    test.expect("shared_memory_past_limit");
  }
  launchAndCompare(test, identityKernel(test), shape);
}

void checkNonPortable(Case& test) {
  const LaunchShape shape = shapeOf(test);
  const Kernel kernel = identityKernel(test);
  // No device promises large clusters, so a refusal of the attribute or the query is not firm.
  test.expect("non_portable_cluster");
  test.enter(Stage::kConfigure);
  kernel.function->configure(shape);
  LaunchShape unclustered = shape;
  unclustered.cluster.reset();
  int largest = 0;
  GB10_CUDA(cuOccupancyMaxPotentialClusterSize, &largest, kernel.function->handle(),
            LaunchConfig(unclustered).get());
  test.record("largest_potential_cluster", largest);
  if (std::cmp_greater(shape.cluster->count(), largest)) test.expect("cluster_past_potential");
  launchAndCompare(test, kernel, shape);
}

/// The kernel has no launch bounds and stores few words, so only the shape is in question, and it
/// does no harm if it is wrongly accepted.
void checkRefusal(Case& test, std::string_view expectation) {
  const LaunchShape shape = shapeOf(test);
  test.expect(expectation);
  test.launch(test.kernel("k_baseline"), shape, {test.output(std::max(shape.block.x, 1U))});
}

const std::vector<Value> kBlocks = {1,
                                    2,
                                    7,
                                    31,
                                    32,
                                    33,
                                    64,
                                    96,
                                    127,
                                    128,
                                    255,
                                    256,
                                    384,
                                    511,
                                    512,
                                    768,
                                    1000,
                                    1023,
                                    1024,
                                    Dim3(8, 4),
                                    Dim3(5, 7),
                                    Dim3(32, 32),
                                    Dim3(1, 1024),
                                    Dim3(4, 4, 4),
                                    Dim3(3, 5, 7),
                                    Dim3(1, 1, 64),
                                    Dim3(16, 8, 8)};
const std::vector<Value> kFewBlocks = {1, 33, 256, 1024, Dim3(3, 5, 7)};
const std::vector<Value> kPortableClusters = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, Dim3(1, 2), Dim3(2, 2), Dim3(2, 3), Dim3(4, 2), Dim3(2, 2, 2)};
const std::vector<Value> kLargeClusters = {9, 10, 12, 16, Dim3(3, 3), Dim3(4, 4), Dim3(2, 2, 4)};

Matrix shapes(const std::vector<Value>& blocks, const std::vector<Value>& grids,
              const std::vector<Value>& clusters, const std::vector<Value>& sharedBytes) {
  return Matrix()
      .axis("block", blocks)
      .axis("grid", grids)
      .axis("cluster", clusters)
      .axis("smem", sharedBytes);
}

Matrix legalShapes() {
  return shapes(kBlocks, {1, 3, Dim3(2, 1, 2)}, kPortableClusters, {0, 4, 1027, 49152}) +
         shapes(range(1, 1024), {2}, {0, 2}, {4096}) +
         shapes({1, 32}, {257, Dim3(7, 5, 3), Dim3(1, 300), Dim3(1, 1, 300)}, {0, 2, 8},
                {0, 1027}) +
         shapes({1}, {65536, Dim3(1, 65535), Dim3(1, 1, 65535)}, {0}, {0});
}

Matrix sharedMemoryShapes() {
  const std::vector<Value> sizes = {0, 49152, 49153, 99328, 101376, 101377, "max", "maxPlus1"};
  return shapes({33, 128, 256, 1024, Dim3(8, 4), Dim3(3, 5, 7)}, {2}, kPortableClusters, sizes)
      .optionalAxis("opt_in", {true, false})
      .optionalAxis("static", {false, true});
}

/// On every device, these have shared words that the kernel could leave unwritten.
bool hasSharedWords(const Params& params) {
  return !params.is("smem", 0) || isOn(params, "static");
}

ProbeSpec refusals(std::string about, Matrix matrix, std::string expectation) {
  return {.about = std::move(about),
          .source = kLaunchDoc,
          .matrix = std::move(matrix),
          .build = Build{.file = "launch/baseline.cu"},
          .whyNotOmittable = "Nothing runs.",
          .run = [=](Case& test) { checkRefusal(test, expectation); }};
}

}  // namespace

GB10_SUITE(launch,
           {.title = "Sizes of kernel launches", .place = 10, .traits = {Trait::kLaunchChart}})

GB10_PROBE(launch, Baseline,
           {.about = "Thread t of k_baseline stores 2t + 1.",
            .source = kLaunchDoc,
            .matrix = Matrix().axis("block", {32, 1, 33, 128, 1024}),
            .build = Build{.file = "launch/baseline.cu", .opcodes = {"STG"}},
            .whyNotOmittable = "The kernel is one store.",
            .run = checkBaseline})

GB10_PROBE(launch, Identity,
           {.about = "Every thread knows its place, and reads back every shared word of the next.",
            .source = kLaunchDoc,
            .feature =
                [](const Params& params) {
                  return hasCluster(params) ? "Cluster launch, 1 to 8 blocks"
                                            : "Launch without clusters";
                },
            .matrix = legalShapes(),
            .build = kIdentityBuild,
            .omittable = hasSharedWords,
            .whyNotOmittable = "A case with no shared memory has no store to leave out.",
            .run = checkShape})

GB10_PROBE(launch, SharedMemory,
           {.about = "Shared memory works up to the limit that applies, and is refused past it.",
            .source = kLaunchDoc,
            .feature = "Shared memory up to the device's limit",
            .matrix = sharedMemoryShapes(),
            .build = kIdentityBuild,
            .omittable = hasSharedWords,
            .whyNotOmittable = "A case with no shared memory has no store to leave out.",
            .run = checkShape})

GB10_PROBE(launch, NonPortableCluster,
           {.about = "With the attribute, clusters past 8 run as far as the occupancy query says.",
            .source = kLaunchDoc,
            .feature = "Cluster launch, 9 to 16 blocks",
            .matrix = shapes(kFewBlocks, {1, 2}, kLargeClusters, {0, 49152, "max"})
                          .optionalAxis("non_portable", {true}),
            .build = kIdentityBuild,
            .omittable = hasSharedWords,
            .whyNotOmittable = "A case with no shared memory has no store to leave out.",
            .run = checkNonPortable})

GB10_PROBE(launch, IllegalBlock,
           (refusals("An empty or oversized block is refused.",
                     shapes({0, 1025, 2048, Dim3(32, 0), Dim3(33, 32), Dim3(1, 1025),
                             Dim3(1, 1, 65), Dim3(16, 8, 9)},
                            {1, 3}, {0}, {0, 49152}),
                     "illegal_block")))

GB10_PROBE(launch, IllegalGrid,
           (refusals("An empty or oversized grid is refused.",
                     shapes({1, 32},
                            {0, Dim3(1, 0), Dim3(1, 1, 0), 2147483648, Dim3(1, 65536),
                             Dim3(1, 1, 65536)},
                            {0}, {0}),
                     "illegal_grid")))

GB10_PROBE(launch, IllegalCluster,
           (refusals("A cluster past 8 without the attribute, or past 16 with it, is refused.",
                     shapes(kFewBlocks, {1, 2}, kLargeClusters, {0, 49152}) +
                         shapes(kFewBlocks, {1, 2}, {17, 32, Dim3(6, 3)}, {0})
                             .optionalAxis("non_portable", {false, true}),
                     "illegal_cluster")))

GB10_PROBE(launch, RaggedCluster,
           (refusals("A grid that is no whole number of clusters is refused.",
                     Matrix()
                         .axis("block", {32, 1024})
                         .axis("blocks", {1, 3, 7, Dim3(3, 2), Dim3(5, 3)})
                         .axis("cluster", {2, 4, 8, Dim3(2, 2)})
                         .optionalAxis("smem", {0}),
                     "ragged_cluster")))

}  // namespace gb10
