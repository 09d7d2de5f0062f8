// What multicast costs beside plain loads of the same bytes. The times decide no verdict.
#include <algorithm>

#include "fixtures/probe/probe.h"
#include "reports/copy_speeds.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr unsigned kRowBytes = 128;
constexpr unsigned kRows = 256;
constexpr unsigned kTileBytes = kRows * kRowBytes;

Build multicastBuild() {
  return {.file = "tma/tma_multicast_speed.cu",
          .opcodes = {{"UBLKCP.S.G.MULTICAST", "sm_90a"},
                      {"__cuda_syscall_cp_async_bulk_multicast", "sm_121a"}}};
}

Build plainBuild() {
  return {.file = "tma/tma_multicast_speed.cu",
          .defines = {"PLAIN"},
          .opcodes = {"UBLKCP.S.G", "UTMALDG.2D"}};
}

/// One tile and where it comes from.
struct Tile {
  Argument source;
  BlockCopy copy;
  LoadModel model;
};

/// The first block loads for all, or each for itself.
std::vector<BlockCopy> copiesOf(const Tile& tile, unsigned blocks, bool isMulticast) {
  std::vector<BlockCopy> copies(blocks, tile.copy);
  for (unsigned rank = 0; rank < blocks; ++rank) {
    copies[rank].receivers = isMulticast ? (1U << blocks) - 1 : 1U << rank;
    if (isMulticast && rank != 0) copies[rank].bytes = 0;
  }
  return copies;
}

/// The mean time until the last block has the tile. A first launch warms the cache, and shows how
/// many rounds take no more than 20 ms, since a driver routine may need longer for one.
uint64_t nanosecondsOfLoad(Case& test, const Kernel& kernel, const Tile& tile, bool isMulticast) {
  const unsigned blocks = test.params().count("cluster");
  const LaunchShape shape{
      .grid = blocks, .block = 128, .cluster = blocks, .sharedBytes = kControlBytes + kTileBytes};
  const auto timeRounds = [&](uint32_t rounds) {
    const Buffer nanoseconds = test.output<uint64_t>(blocks);
    Loads(test, kernel, shape, tile.source, copiesOf(tile, blocks, isMulticast),
          {rounds, test.input(std::vector<uint32_t>(1)), nanoseconds})
        .check(tile.model);
    return std::ranges::max(test.peek(nanoseconds)) / rounds;
  };
  const uint64_t first = std::max<uint64_t>(timeRounds(1), 1);
  return timeRounds(std::clamp<uint64_t>(20'000'000 / first, 1, 256));
}

void checkSpeed(Case& test) {
  const Kernel multicast = test.kernel("k_time_" + test.params().text("copy"));
  const Kernel plain = test.kernel(test.compile(plainBuild()), multicast.name);
  // The tensor is one box with no padding, so a bulk copy of its start gives the same bytes.
  MappedTensor tensor(
      test,
      {.extent = {kRowBytes / 4, kRows}, .stride = {4, kRowBytes}, .box = {kRowBytes / 4, kRows}});
  const bool isBulk = test.params().is("copy", "bulk");
  const Tile tile{.source = isBulk ? Argument(tensor.memory.buffer) : Argument(tensor.map),
                  .copy = {.rank = 2, .bytes = kTileBytes},
                  .model = modelOf(tensor)};
  test.measure(kPlainCopyNanoseconds, nanosecondsOfLoad(test, plain, tile, false));
  test.measure(kCopyNanoseconds, nanosecondsOfLoad(test, multicast, tile, true));
}

}  // namespace

GB10_PROBE(tma, MulticastSpeed,
           {.about = "Multicast fills a cluster with a 32 KiB tile again and again. Its time is "
                     "measured beside that of a plain load by each block.",
            .source = bulkCopySection(),
            .feature = "TMA multicast",
            .matrix = Matrix().axis("copy", {"bulk", "tensor"}).axis("cluster", {2, 8}),
            .build = multicastBuild(),
            .moreBuilds = std::vector{plainBuild()},
            .omittable = true,
            .traits = {Trait::kNeedsQuietHost},
            .run = checkSpeed})

}  // namespace gb10
