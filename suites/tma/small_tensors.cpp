// Small tensors with padded rows. On Blackwell, some drivers encode their maps so that a copy may
// fault: https://github.com/triton-lang/triton/issues/10442, which quotes NVIDIA's release notes.
#include <optional>

#include "fixtures/driver/copy.h"
#include "fixtures/driver/virtual_memory.h"
#include "fixtures/probe/probe.h"
#include "suites/tma/copies.h"
#include "suites/tma/map_request.h"

namespace gb10 {
namespace {

/// The fault is said to come now and then, so many blocks load at once.
constexpr unsigned kBlocks = 128;

/// NVIDIA's workaround clears this bit of a map's second word, which is bit 85 of the map.
constexpr uint64_t kSuspectBit = uint64_t{1} << 21;

void checkSmallTensor(Case& test) {
  const Params& params = test.params();
  const TensorLayout layout = layoutOf(params);
  CopyMemory memory(test, layout.tensorBytes());
  CUdeviceptr start = memory.buffer.address();
  std::optional<SparseMemory> page;
  if (params.is("place", "pageEnd")) {
    if (!SparseMemory::isSupported(test.device()))
      test.unsupported("The device does not offer virtual memory management.");
    const int64_t bytes = static_cast<int64_t>(layout.tensorBytes());
    test.reserve(SparseMemory::pageBytes(test.device()));
    page.emplace(test.device(), std::vector{Extent{-bytes, 0}});
    start = page->address(-bytes);
    copyToDevice(start, Case::bytesOf(memory.words).first(bytes));
  }

  CUtensorMap map = test.tensorMap(requestFor(layout, start));
  test.measure("driver_set_bit_85", (map.opaque[1] & kSuspectBit) != 0);
  if (params.is("map", "workaround")) {
    map.opaque[1] &= ~kSuspectBit;
  } else if (test.target().has(kBlackwellBasics)) {
    test.requireExploratory("On Blackwell, NVIDIA says that a copy through this map may fault.");
  }

  const Kernel kernel = test.kernel("k_tensor_load");
  const LaunchShape shape = windowShape(test, kernel, kBlocks);
  Loads(test, kernel, shape, map, boxCopies(layout, shape))
      .check([&](const BlockCopy& copy, std::span<uint8_t> window) {
        loadBox(layout, copy, bytesIn(memory.words), window);
      });
}

}  // namespace

GB10_PROBE(tma, SmallPaddedTensor,
           {.about = "Loads from a padded tensor of under 128 KiB work, also where no memory "
                     "follows it. On Blackwell, the map without NVIDIA's workaround is tried only "
                     "with --exploratory.",
            .source = tensorCopySection(),
            .feature =
                [](const Params& params) {
                  return params.is("map", "plain") ? "TMA on small padded tensors"
                                                   : "TMA on small padded tensors, bit 85 cleared";
                },
            .instructions = {"cp.async.bulk.tensor*shared::cta"},
            .matrix = Matrix()
                          .axis("map", {"plain", "workaround"})
                          .axis("place", {"allocation", "pageEnd"})
                          .axis("rank", {2, 3})
                          .optionalAxis("smem", {4096}),
            .build = tensorKernels(),
            .omittable = true,
            .risky = true,
            .run = checkSmallTensor})

}  // namespace gb10
