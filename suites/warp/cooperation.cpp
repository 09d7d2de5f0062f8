// How warps, blocks and grids wait for each other and share registers.
#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "reports/provocation.h"
#include "suites/common/forms.h"

namespace gb10 {
namespace {

constexpr const char* kRaceReason =
    "Without the wait the kernel races, and a race can come out right.";

Build syncBuild() {
  return {.file = "warp/warp_sync.cu",
          .needs = {"griddepcontrol"},
          .opcodes = {{"WARPSYNC", "", "k_warp_barrier"},
                      {"BAR.ARV", "", "k_named_barriers"},
                      {"PREEXIT", "", "k_prerequisite"},
                      {"ACQBULK", "", "k_dependent"},
                      {"MEMBAR.ALL.GPU", "", "k_grid_barrier"}}};
}

Buffer<uint32_t> zeroWord(Case& test) { return test.input(std::vector<uint32_t>{0}); }

void checkWarpBarrier(Case& test) {
  const Kernel kernel = test.kernel("k_warp_barrier");
  const unsigned block = test.params().count("block");
  std::vector<uint32_t> words = test.random().bits(block);
  const Buffer out = test.output(block);
  test.launch(kernel, {.block = block}, {test.input(words), out});

  for (unsigned even = 0; even < block; even += 2) std::swap(words[even], words[even + 1]);
  test.expectEqual("words", test.read(out), words, byThread(block));
}

void checkNamedBarriers(Case& test) {
  constexpr unsigned kBlocks = 4;
  constexpr unsigned kRounds = 8;
  const Kernel kernel = test.kernel("k_named_barriers");
  const unsigned side = test.params().count("producers");
  const unsigned block = test.params().count("barriers") * side;
  const std::vector<uint32_t> words = test.random().bits(size_t{kBlocks} * kRounds * block / 2);
  const Buffer out = test.output(words.size());
  test.launch(kernel, {.grid = kBlocks, .block = block}, {test.input(words), side, kRounds, out});
  test.expectEqual("words", test.read(out), words);
}

void checkSetmaxnreg(Case& test) {
  constexpr unsigned kWarpgroup = 128;
  constexpr unsigned kHeldWords = 200;
  constexpr unsigned kTakers = 2 * kWarpgroup;
  constexpr unsigned kRegistersAtEntry = 168;
  constexpr size_t kBlockWords = kWarpgroup + kTakers * kHeldWords;
  const Kernel kernel =
      test.kernel(fmt::format("k_setmaxnreg_{}", test.params().count("registers")));
  // With fewer, the block's pool could never meet the request, and the kernel would hang.
  const unsigned registers = kernel.image->cubin->findKernel(kernel.name)->registers;
  if (registers != kRegistersAtEntry) {
    test.unsupported(fmt::format("the compiler gave the kernel {} registers a thread, not {}",
                                 registers, kRegistersAtEntry));
  }

  const unsigned blocks = test.params().count("grid");
  const std::vector<uint32_t> words = test.random().bits(blocks * kBlockWords);
  const Buffer out = test.output(words.size());
  test.launch(kernel, {.grid = blocks, .block = kWarpgroup + kTakers}, {test.input(words), out});

  std::vector<uint32_t> expected = words;
  for (size_t first = kWarpgroup; first < words.size(); first += kBlockWords) {
    for (size_t held = 0; held < kHeldWords; ++held) {
      std::copy_n(&words[first + (kHeldWords - 1 - held) * kTakers], kTakers,
                  &expected[first + held * kTakers]);
    }
  }
  test.expectEqual("words", test.read(out), expected);
}

/// Gives whether the second grid started while the first was running.
bool launchDependentGrids(Case& test, const Kernel& prerequisite, const Kernel& dependent,
                          bool isRetry) {
  LaunchShape shape{.grid = test.params().count("grid"), .block = 128};
  std::vector<uint32_t> words = test.random().bits(shape.grid.count() * shape.block.count());
  const Buffer in = test.input(words);
  const Buffer started = zeroWord(test);
  const Buffer overlapped = zeroWord(test);
  const Buffer handover = test.output(words.size());
  const Buffer out = test.output(words.size());

  const uint32_t signals = test.params().is("trigger", "early");
  test.enqueue(prerequisite, shape, {in, signals, started, overlapped, handover});
  shape.dependent = true;
  test.launch(dependent, shape, {started, handover, out});

  std::ranges::reverse(words);
  // Sabotage must not count on a retry that the next run may not need.
  test.expectEqual("words", isRetry ? test.peek(out) : test.read(out), words);
  return test.peek(overlapped).front() == 1;
}

void checkDependentLaunch(Case& test) {
  const Kernel prerequisite = test.kernel("k_prerequisite");
  const Kernel dependent = test.kernel("k_dependent");
  const bool signals = test.params().is("trigger", "early");
  // A busy host may queue the second grid too late.
  const int mostAttempts = signals ? 20 : 1;
  bool startedEarly = false;
  for (int attempt = 0; attempt < mostAttempts && !startedEarly; ++attempt)
    startedEarly = launchDependentGrids(test, prerequisite, dependent, attempt > 0);
  test.measure("started_early", startedEarly);
  if (signals && !startedEarly) test.measure(kNotProvoked, "early start");
}

unsigned residentBlocks(Case& test, const Kernel& kernel, const LaunchShape& shape) {
  test.enter(Stage::kConfigure);
  kernel.function->configure(shape);
  int perMultiprocessor = 0;
  GB10_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &perMultiprocessor,
            kernel.function->handle(), static_cast<int>(shape.block.count()), shape.sharedBytes);
  test.record("blocks_per_multiprocessor", perMultiprocessor);
  return perMultiprocessor * test.device().multiprocessors();
}

void checkCooperativeLaunch(Case& test) {
  const bool tooLarge = test.params().is("grid", "maxPlus1");
  if (tooLarge) test.expect("cooperative_grid_too_large");
  const Kernel kernel = test.kernel("k_grid_barrier");
  if (test.device().attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0) {
    test.unsupported("the device does not offer cooperative launch");
  }
  if (test.params().is("smem", "max")) test.resolve("smem", test.device().maxSharedBytes());
  LaunchShape shape{.block = test.params().count("block"),
                    .sharedBytes = test.params().count("smem"),
                    .cooperative = true};
  shape.grid = residentBlocks(test, kernel, shape) + (tooLarge ? 1 : 0);
  test.resolve("grid", shape.grid.x);

  std::vector<uint32_t> words = test.random().bits(shape.grid.count() * shape.block.count());
  const Buffer out = test.output(words.size());
  test.launch(kernel, shape, {test.input(words), zeroWord(test), test.output(words.size()), out});
  std::ranges::reverse(words);
  test.expectEqual("words", test.read(out), words, byThread(shape.block.x));
}

}  // namespace

GB10_PROBE(warp, WarpBarrier,
           {.about = "bar.warp.sync joins the two sides of a branch and orders their accesses.",
            .source = isaSynchronization("bar-warp-sync"),
            .feature = "named barriers",
            .instructions = {"bar.warp"},
            .matrix = Matrix().axis("block", {32, 1024}),
            .build = syncBuild(),
            .whyNotOmittable = kRaceReason,
            .run = checkWarpBarrier})

GB10_PROBE(warp, NamedBarriers,
           {.about = "Up to 16 barriers at once pace teams of producer and consumer warps.",
            .source = isaSynchronization("bar"),
            .feature = "named barriers",
            .instructions = {"barrier", "bar"},
            .matrix = Matrix().axis("barriers", {2, 6, 16}).axis("producers", {32, 64}),
            .build = syncBuild(),
            .whyNotOmittable = kRaceReason,
            .run = checkNamedBarriers})

GB10_PROBE(warp, Setmaxnreg,
           {.about = "Two warpgroups take registers from a third, and keep 200 words in them.",
            .source = isaSection("miscellaneous-instructions-setmaxnreg"),
            .feature = "setmaxnreg",
            .instructions = {"setmaxnreg"},
            .matrix = Matrix().axis("registers", {232, 240}).axis("grid", {1, 4}),
            .build = Build{.file = "warp/warp_setmaxnreg.cu",
                           .needs = {"setmaxnreg.inc"},
                           // R199 shows that the words are in registers past the first 168.
                           .opcodes = {"USETMAXREG.DEALLOC", "USETMAXREG.TRY_ALLOC", "R199"}},
            .whyNotOmittable = "Without it the compiler spills, and the output is still right.",
            .run = checkSetmaxnreg})

GB10_PROBE(warp, DependentLaunch,
           {.about = "A grid that may start early sees all that the grid before it wrote, once it "
                     "has passed griddepcontrol.wait.",
            .source = isaSynchronization("griddepcontrol"),
            // Without the signal, the second grid follows the first as it always would.
            .feature =
                [](const Params& params) {
                  return params.is("trigger", "early") ? "programmatic dependent launch" : "";
                },
            .instructions = {"griddepcontrol"},
            .matrix = Matrix().axis("trigger", {"early", "atExit"}).axis("grid", {1, 32}),
            .build = syncBuild(),
            .whyNotOmittable = "An early start is not promised, and without one no wait is needed.",
            .run = checkDependentLaunch})

GB10_PROBE(
    warp, CooperativeLaunch,
    {.about = "The largest grid that the occupancy query allows is resident all at once, "
              "and one more block is refused.",
     .source = vendorDoc("https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__EXEC.html"),
     .feature =
         [](const Params& params) { return params.is("grid", "max") ? "cooperative launch" : ""; },
     .matrix = Matrix()
                   .axis("block", {32, 256, 1024})
                   .axis("smem", {0, "max"})
                   .axis("grid", {"max", "maxPlus1"}),
     .build = syncBuild(),
     .whyNotOmittable = kRaceReason,
     .run = checkCooperativeLaunch})

}  // namespace gb10
