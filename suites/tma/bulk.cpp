// mbarriers, and bulk copies between global memory and a block's own shared memory.
#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "fixtures/reference/bulk_reduction.h"
#include "suites/common/twins.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr char kMbarriers[] = "mbarrier";
constexpr char kFeature[] = "TMA bulk copy";
constexpr unsigned kBlocks = 4;

Citation mbarrierSection(const std::string& part) { return isaSynchronization("mbarrier" + part); }

Build mbarrierKernels() {
  return {.file = "tma/tma_mbarrier.cu", .opcodes = {"SYNCS.PHASECHK", "OPTOUT", "A0TR", "A0TX"}};
}

Build bulkKernels() {
  return {.file = "tma/tma_bulk.cu", .opcodes = {"UBLKCP.S.G", "UBLKCP.G.S", "UBLKRED.G.S"}};
}

struct ScriptLine {
  MbarrierStep step;
  /// The mbarrier's current phase after the step.
  unsigned phase;
};

void checkScript(Case& test, uint32_t arrivals, const std::vector<ScriptLine>& script) {
  const Kernel kernel = test.kernel("k_mbarrier_steps");
  std::vector<MbarrierStep> steps;
  std::vector<uint32_t> expected;
  for (const auto& [step, phase] : script) {
    steps.push_back(step);
    // The parity that is not the current phase's counts as completed.
    expected.insert(expected.end(), {phase % 2, 1 - phase % 2});
  }
  const Buffer out = test.output(expected.size());
  test.launch(kernel, {.sharedBytes = kControlBytes},
              {arrivals, test.input(steps), static_cast<uint32_t>(steps.size()), out});
  test.expectEqual("answers of test_wait", test.read(out), expected, [](size_t index) {
    return fmt::format("parity {} after step {}", index % 2, index / 2);
  });
}

void checkTransactionCount(Case& test) {
  using enum MbarrierStep::Kind;
  const unsigned bytes = test.params().count("bytes");
  checkScript(test, 1,
              {{{kExpect, bytes}, 0},
               {{kArrive, 1}, 0},
               {{kComplete, bytes - 1}, 0},
               {{kComplete, 1}, 1},
               {{kArriveExpect, bytes}, 1},
               {{kComplete, bytes}, 2},
               {{kExpect, bytes}, 2},
               {{kComplete, bytes}, 2},
               {{kArrive, 1}, 3}});
}

void checkArrivalCount(Case& test) {
  using enum MbarrierStep::Kind;
  const unsigned arrivals = test.params().count("arrivals");
  checkScript(test, arrivals,
              {{{kArrive, arrivals - 2}, 0},
               {{kArriveDrop, 1}, 0},
               {{kArrive, 1}, 1},
               {{kArrive, arrivals - 2}, 1},
               {{kArrive, 1}, 2}});
}

void checkPhases(Case& test) {
  constexpr uint32_t kPhases = 5;
  const Kernel kernel = test.kernel("k_mbarrier_phases");
  const unsigned threads = test.params().count("block");
  const std::vector<uint32_t> values = test.random().bits(size_t{kPhases} * threads);
  const Buffer out = test.output(values.size());
  const Buffer completed = test.output(1);
  test.launch(kernel, {.block = threads, .sharedBytes = kControlBytes + 4 * kPhases * threads},
              {test.input(values), out, completed, kPhases});

  std::vector<uint32_t> expected = values;
  for (auto phase = expected.begin(); phase != expected.end(); phase += threads) {
    std::reverse(phase, phase + threads);
  }
  expectWaitsCompleted(test, completed);
  test.expectEqual("words", test.read(out), expected);
}

void checkLoad(Case& test) {
  const Kernel kernel = test.kernel("k_bulk_load");
  const LaunchShape shape = windowShape(test, kernel, kBlocks);
  BulkRanges ranges(test, shape);
  Loads(test, kernel, shape, ranges.memory.buffer, ranges.copies).check(modelOf(ranges));
}

void checkStore(Case& test) {
  const std::optional<Reduction> reduction = reductionOf(test.params());
  const Kernel kernel = test.kernel(reduction ? "k_bulk_reduce" : "k_bulk_store");
  const LaunchShape shape = windowShape(test, kernel, kBlocks);
  BulkRanges ranges(test, shape);
  checkStores(test, kernel, shape, ranges.memory.buffer, ranges.copies, ranges.memory,
              [&](const BlockCopy& copy, ByteView window) {
                const ByteView sent = window.subspan(copy.offset, copy.bytes);
                if (reduction) return reduceInto(*reduction, ranges.rangeOf(copy), sent);
                std::ranges::copy(sent, ranges.rangeOf(copy).begin());
              });
}

void checkPipeline(Case& test) {
  constexpr uint32_t kChunks = 13;
  const Kernel kernel = test.kernel("k_bulk_pipeline");
  const LaunchShape shape = windowShape(test, kernel, kBlocks);
  const uint32_t stages = test.params().count("stages");
  const uint32_t chunkBytes = (shape.sharedBytes - kControlBytes) / stages / 16 * 16;
  CopyMemory in(test, size_t{kBlocks} * kChunks * chunkBytes);
  const Buffer completed = test.output(kBlocks);
  const auto stream = [&](bool waits) {
    const Buffer out = test.output(in.words.size());
    test.launch(kernel, shape,
                {in.buffer, out, completed, stages, kChunks, chunkBytes, uint32_t{waits}});
    return out;
  };

  for (uint32_t& word : in.words) word = ~word;
  const Buffer out = stream(true);
  expectWaitsCompleted(test, completed);
  test.expectEqual("words", test.read(out), in.words);
  measureTwins(
      test, {{"wait_group_read", wrongRounds(test.peek(stream(false)), in.words, chunkBytes / 4)}});
}

Matrix sizes() {
  return Matrix()
      .axis("bytes", {16, 4112, "all"})
      .axis("block", {1, 1024})
      .axis("smem", {16384, "max"});
}

Matrix reductions() {
  return (Matrix().axis("op", globalReductions()) + Matrix().axis("op", {"add.f64"}))
      .axis("bytes", {4112});
}

}  // namespace

GB10_PROBE(tma, MbarrierPhases,
           {.about = "An mbarrier holds a block until its late warp arrives, phase after phase.",
            .source = mbarrierSection(""),
            .feature = kMbarriers,
            .instructions = {"mbarrier"},
            .matrix = Matrix().axis("block", {64, 100, 1024}),
            .build = mbarrierKernels(),
            .omittable = true,
            .run = checkPhases})

GB10_PROBE(tma, MbarrierArrivalCount,
           {.about = "A phase ends with its last arrival, and arrive_drop shortens the next.",
            .source = mbarrierSection("-arrive-drop"),
            .feature = kMbarriers,
            .instructions = {"mbarrier"},
            .matrix = Matrix().axis("arrivals", {3, 1024, (1 << 20) - 1}),
            .build = mbarrierKernels(),
            .omittable = true,
            .run = checkArrivalCount})

GB10_PROBE(tma, MbarrierTransactionCount,
           {.about = "A phase needs both its arrivals and the last of its expected bytes.",
            .source = mbarrierSection("-expect-tx"),
            .feature = kMbarriers,
            .instructions = {"mbarrier*_tx"},
            .matrix = Matrix().axis("bytes", {16, 65536, (1 << 20) - 1}),
            .build = mbarrierKernels(),
            .omittable = true,
            .run = checkTransactionCount})

GB10_PROBE(tma, BulkLoad,
           {.about = "cp.async.bulk copies to shared::cta, and an mbarrier counts the bytes.",
            .source = bulkCopySection(),
            .feature = kFeature,
            .instructions = {"cp.async.bulk.shared::cta"},
            .matrix = sizes(),
            .build = bulkKernels(),
            .omittable = true,
            .run = checkLoad})

GB10_PROBE(tma, BulkStore,
           {.about = "cp.async.bulk copies from shared to global memory.",
            .source = bulkCopySection(),
            .feature = kFeature,
            .instructions = {"cp.async.bulk.commit_group", "cp.async.bulk.wait_group",
                             "cp.async.bulk.global"},
            .matrix = sizes(),
            .build = bulkKernels(),
            .omittable = true,
            .run = checkStore})

GB10_PROBE(
    tma, BulkReduce,
    {.about = "cp.reduce.async.bulk reduces into global memory with each operation and type.",
     .source = isaSection("data-movement-and-conversion-instructions-cp-reduce-async-bulk"),
     .feature = kFeature,
     .instructions = {"cp.reduce.async.bulk.global"},
     .matrix = reductions(),
     .build = bulkKernels(),
     .omittable = true,
     .run = checkStore})

GB10_PROBE(
    tma, BulkPipeline,
    {.about = "Loads and stores stream through a ring of buffers that is used many times, each "
              "once wait_group.read has given it back.",
     .source = bulkCopySection(),
     .feature = kFeature,
     .instructions = {"cp.async.bulk.commit_group", "cp.async.bulk.wait_group",
                      "cp.async.bulk.global", "cp.async.bulk.shared::cta"},
     .matrix = Matrix().axis("stages", {1, 2, 4}).axis("block", {32, 1024}).axis("smem", {16384}) +
               Matrix().axis("stages", {4}).axis("block", {1024}).axis("smem", {"max"}),
     .build = bulkKernels(),
     .omittable = true,
     .run = checkPipeline})

}  // namespace gb10
