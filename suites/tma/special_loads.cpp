// Loads that need more than sm_90: gather4, and maps that the kernel rewrites.
#include "fixtures/probe/probe.h"
#include "fixtures/reference/bulk_reduction.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr unsigned kBlocks = 4;

void checkGather(Case& test, const std::string& name) {
  constexpr int kRows = 40;
  const Kernel kernel = test.kernel(name);
  TensorLayout layout = layoutOf(test.params());
  // A row by itself must start at a multiple of 128 bytes of shared memory.
  const unsigned width = numberTypeOf(layout.type).bytes();
  layout.box = {128 / width, 1};
  layout.extent = {512 / width, kRows};
  layout.stride = {width, 512 + 16};
  MappedTensor tensor(test, layout);

  const LaunchShape shape = windowShape(test, kernel, kBlocks);
  std::vector<BlockCopy> copies = tensor.copies(shape);
  for (BlockCopy& copy : copies) {
    copy.bytes *= 4;
    for (int row = 1; row <= 4; ++row) {
      copy.corner[row] = static_cast<int>(test.random().integer(0, kRows - 1));
    }
  }
  copies[1].corner[4] = copies[1].corner[1];
  copies[2].corner[2] = kRows;
  Loads(test, kernel, shape, tensor.map, copies)
      .check([&](const BlockCopy& copy, std::span<uint8_t> window) {
        gatherRows(layout, copy, bytesIn(tensor.memory.words), window);
      });
}

// Each change keeps the bytes of a box, so that the load ends also if the map stays as it was.
TensorLayout changed(TensorLayout layout, const std::string& field) {
  if (field == "extent") layout.extent = {12, 5};
  if (field == "stride") layout.stride[1] += 32;
  if (field == "box") layout.box = {8, 16};
  if (field == "swizzle") layout.swizzle = TensorSwizzle::k64;
  if (field == "step") {
    layout.box[1] *= 2;
    layout.step[1] = 2;
  }
  return layout;
}

void checkReplace(Case& test, const std::string& name) {
  const Kernel kernel = test.kernel(name);
  const std::string field = test.params().text("field");
  const MappedTensor before(test, {.extent = {48, 40}, .stride = {4, 208}, .box = {16, 8}});
  MappedTensor after = field == "address" ? MappedTensor(test, before.layout) : before;
  after.layout = changed(before.layout, field);

  const TensorLayout& layout = after.layout;
  const MapFields fields{
      .address = after.memory.buffer.address(),
      .rowStride = layout.stride[1],
      .extent = {static_cast<unsigned>(layout.extent[0]), static_cast<unsigned>(layout.extent[1])},
      .box = {layout.box[0], layout.box[1]},
      .rowStep = layout.step[1],
      .swizzleMode = static_cast<unsigned>(layout.swizzle)};
  LaunchShape shape = windowShape(test, kernel, kBlocks);
  shape.block = 32;
  Loads(test, kernel, shape, test.input(std::vector(kBlocks, before.map)), after.copies(shape),
        {fields})
      .check(modelOf(after));
}

Matrix gathers() {
  return Matrix()
      .axis("swizzle", {"none", "128B"})
      .axis("type", {"u8", "f16", "f32"})
      .axis("smem", {16384, "max"});
}

Matrix fields() {
  return Matrix().axis("field", {"address", "extent", "stride", "box", "step", "swizzle"});
}

Build replaceKernels() {
  return {.file = "tma/tma_replace.cu",
          .needs = {"tensormap.replace.global_address"},
          .opcodes = {"UTMACCTL.IV", "UTMALDG.2D"}};
}

}  // namespace

GB10_PROBE(tma, Gather4,
           {.about = "tile::gather4 loads four rows in any order, repeated or out of bounds.",
            .source = isaSection("tensor-tiled-scatter4-gather4-modes"),
            .feature = "TMA gather4",
            .instructions = {"cp.async.bulk.tensor*gather4"},
            .matrix = gathers(),
            .build = Build{.file = "tma/tma_gather4.cu",
                           .needs = {"cp.async.bulk.tensor.gather4.to_cta"},
                           .opcodes = {"UTMALDG.2D.GATHER4"}},
            .omittable = true,
            .run = [](Case& test) { checkGather(test, "k_gather4"); }})

GB10_PROBE(tma, Gather4ByRows,
           {.about = "The control for gather4: the same map and check, with a load for each row.",
            .source = isaSection("tensor-tiled-scatter4-gather4-modes"),
            .matrix = gathers(),
            .build = tensorKernels(),
            .omittable = true,
            .run = [](Case& test) { checkGather(test, "k_four_rows"); }})

GB10_PROBE(tma, ReplaceInGlobalMemory,
           {.about = "A load follows the fields that tensormap.replace wrote in global memory.",
            .source = isaSection("data-movement-and-conversion-instructions-tensormap-replace"),
            .feature = "tensormap.replace",
            .instructions = {"tensormap", "fence.proxy*tensormap"},
            .matrix = fields(),
            .build = replaceKernels(),
            .omittable = true,
            .run = [](Case& test) { checkReplace(test, "k_replace_in_global"); }})

GB10_PROBE(tma, ReplaceInSharedMemory,
           {.about = "A load follows a map that was rewritten in shared memory and copied out.",
            .source = isaSection("data-movement-and-conversion-instructions-tensormap-replace"),
            .feature = "tensormap.replace",
            .instructions = {"tensormap", "fence.proxy*tensormap"},
            .matrix = fields(),
            .build = replaceKernels(),
            .omittable = true,
            .run = [](Case& test) { checkReplace(test, "k_replace_in_shared"); }})

}  // namespace gb10
