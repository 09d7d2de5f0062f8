// Tensor maps of 4-bit and 6-bit elements. The type u8 is the control, which Hopper can run.
#include "fixtures/probe/probe.h"
#include "fixtures/reference/packed_copy.h"
#include "suites/tma/copies.h"

namespace gb10 {
namespace {

constexpr unsigned kBoxes = 4;

struct PackedType {
  CUtensorMapDataType type;
  unsigned elementBits;
  unsigned sharedGroupBytes;
};

PackedType typeOf(const Params& params) {
  if (params.is("type", "u4")) return {CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B, 4, 8};
  if (params.is("type", "u4Padded")) return {CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B, 4, 16};
  if (params.is("type", "u6Padded")) return {CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B, 6, 16};
  return {CU_TENSOR_MAP_DATA_TYPE_UINT8, 8, 16};
}

bool isControl(const Params& params) { return params.is("type", "u8"); }

/// A row of a box fills 128 bytes of shared memory, which the padded types demand.
PackedLayout packedLayoutOf(const Params& params) {
  const PackedType type = typeOf(params);
  const unsigned boxWidth = 128 / type.sharedGroupBytes * kGroupElements;
  return {.elementBits = type.elementBits,
          .sharedGroupBytes = type.sharedGroupBytes,
          .extent = {3 * boxWidth, 27},
          .rowStride = 3 * boxWidth * type.elementBits / 8 + 32,
          .box = {boxWidth, 11},
          .swizzle = params.is("swizzle", "128B") ? TensorSwizzle::k128 : TensorSwizzle::kNone};
}

struct PackedTensor {
  explicit PackedTensor(Case& test)
      : layout(packedLayoutOf(test.params())),
        memory(tensorMemory(test, layout.rowStride * layout.extent[1])),
        map(test.tensorMap({.type = typeOf(test.params()).type,
                            .address = memory.buffer.address(),
                            .extent = {layout.extent[0], layout.extent[1]},
                            .stride = {0, layout.rowStride},
                            .box = {layout.box[0], layout.box[1]},
                            .swizzle = static_cast<CUtensorMapSwizzle>(layout.swizzle)})) {
    if (!isControl(test.params()) && !test.target().has(kBlackwellBasics)) {
      test.unsupported("The driver encodes this type, but the ISA has it only from sm_100.");
    }
  }

  /// Boxes that do not overlap. The tensor's last row cuts the last of them off.
  std::vector<BlockCopy> copies(const LaunchShape& shape) const {
    constexpr int kBoxAndRow[kBoxes][2] = {{0, 0}, {1, 3}, {0, 13}, {2, 21}};
    std::vector<BlockCopy> result;
    for (unsigned block = 0; block < shape.grid.x; ++block) {
      const auto [box, row] = kBoxAndRow[block % kBoxes];
      result.push_back(
          {.corner = {box * static_cast<int>(layout.box[0]), row},
           .rank = 2,
           .offset = endOfWindow(shape, layout.groupsInBox() * layout.sharedGroupBytes),
           .bytes = layout.groupsInBox() * layout.groupBytes(),
           .receivers = 1});
    }
    return result;
  }

  PackedLayout layout;
  CopyMemory memory;
  CUtensorMap map;
};

void checkLoads(Case& test, const std::string& kernelName) {
  const Kernel kernel = test.kernel(kernelName);
  PackedTensor tensor(test);
  const LaunchShape shape = windowShape(test, kernel, kBoxes);
  std::vector<BlockCopy> copies = tensor.copies(shape);
  // In a cluster of two, the first block loads for both.
  for (size_t block = 0; shape.cluster && block < copies.size(); block += 2) {
    copies[block].receivers = 0b11;
    copies[block + 1].bytes = 0;
  }

  Loads loads(test, kernel, shape, tensor.map, copies);
  const size_t window = shape.sharedBytes - kControlBytes;
  for (size_t block = 0; block < copies.size(); ++block) {
    blankGaps(tensor.layout, copies[block], bytesIn(loads.arrived).subspan(block * window));
  }
  loads.check([&](const BlockCopy& copy, std::span<uint8_t> shared) {
    loadPacked(tensor.layout, copy, bytesIn(tensor.memory.words), shared);
  });
}

void expectOfType(Case& test) {
  if (!isControl(test.params())) test.expect("packed_types");
}

void checkLoad(Case& test) {
  expectOfType(test);
  checkLoads(test, "k_tensor_load");
}

void checkStore(Case& test) {
  expectOfType(test);
  const Kernel kernel = test.kernel("k_tensor_store");
  PackedTensor tensor(test);
  const LaunchShape shape = windowShape(test, kernel, kBoxes);
  checkStores(test, kernel, shape, tensor.map, tensor.copies(shape), tensor.memory,
              [&](const BlockCopy& copy, ByteView window) {
                storePacked(tensor.layout, copy, window, bytesIn(tensor.memory.words));
              });
}

void checkMulticast(Case& test) {
  expectOfType(test);
  if (!isControl(test.params()) && test.target().has(kClusterLoadRoutine)) {
    test.expect("packed_multicast_on_sm_12x");
    test.requireExploratory("On sm_12x the driver's routine is reported to assert on this map.");
  }
  checkLoads(test, "k_tma_multicast");
}

std::string featureUnlessControl(const Params& params, const char* feature) {
  return isControl(params) ? "" : feature;
}

std::string copyFeature(const Params& params) {
  return featureUnlessControl(params, "TMA sub-byte types");
}

Matrix types(const std::vector<Value>& names) {
  return Matrix().axis("type", names).axis("swizzle", {"none", "128B"});
}

Citation subByteSection() { return isaSection("tensor-dimension-size-format-sub-bytes"); }

}  // namespace

GB10_PROBE(tma, PackedLoad,
           {.about = "Groups of 4-bit and 6-bit elements arrive packed or padded, or Hopper "
                     "refuses the map.",
            .source = subByteSection(),
            .feature = copyFeature,
            .instructions = {"cp.async.bulk.tensor*shared::cta"},
            .matrix = types({"u8", "u4", "u4Padded", "u6Padded"}),
            .build = tensorKernels(),
            .omittable = true,
            .run = checkLoad})

// The ISA has no store of padded 4-bit elements.
GB10_PROBE(tma, PackedStore,
           {.about = "4-bit and 6-bit elements are stored packed, or Hopper refuses the map.",
            .source = subByteSection(),
            .feature = copyFeature,
            .instructions = {"cp.async.bulk.tensor*bulk_group"},
            .matrix = types({"u8", "u4", "u6Padded"}),
            .build = tensorKernels(),
            .omittable = true,
            .run = checkStore})

GB10_PROBE(tma, PackedMulticast,
           {.about = "Multicast of sub-byte elements, which on sm_12x is reported to assert and is "
                     "tried only with --exploratory.",
            .source = subByteSection(),
            .feature =
                [](const Params& params) {
                  return featureUnlessControl(params, "TMA multicast of sub-byte types");
                },
            .instructions = {"cp.async.bulk.tensor*multicast"},
            .matrix = Matrix().axis("type", {"u8", "u4", "u4Padded"}).axis("cluster", {2}),
            .build = multicastKernels(),
            .omittable = true,
            .risky = true,
            .run = checkMulticast})

}  // namespace gb10
