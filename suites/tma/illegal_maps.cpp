// Tensor maps that break one rule of the Driver API each. Nothing is launched.
#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/probe.h"
#include "suites/common/host_memory.h"

namespace gb10 {
namespace {

enum class Base { kTiled, kInterleaved, kIm2col, kPacked, kPadded };

/// One field, a value of it that is just legal, and one that is just not.
struct Rule {
  const char* name;
  Base base;
  void (*set)(MapRequest& map, int64_t value);
  int64_t legal;
  int64_t illegal;
};

void moveStart(MapRequest& map, int64_t bytes) { map.address += bytes; }
void setRank(MapRequest& map, int64_t rank) { map.rank = rank; }
void setWidth(MapRequest& map, int64_t elements) { map.extent[0] = elements; }
void setOuterExtent(MapRequest& map, int64_t count) { map.extent[map.rank - 1] = count; }
void setOuterStride(MapRequest& map, int64_t bytes) { map.stride[map.rank - 1] = bytes; }
void setBoxWidth(MapRequest& map, int64_t elements) { map.box[0] = elements; }
void setBoxHeight(MapRequest& map, int64_t count) { map.box[1] = count; }
void setStep(MapRequest& map, int64_t step) { map.step[1] = step; }
void setNanFill(MapRequest& map, int64_t fills) { map.nanFill = fills != 0; }
void setSwizzle(MapRequest& map, int64_t mode) {
  map.swizzle = static_cast<CUtensorMapSwizzle>(mode);
}

template <CUtensorMapSwizzle kSwizzle>
void setSwizzledWidth(MapRequest& map, int64_t elements) {
  map.swizzle = kSwizzle;
  map.box[0] = elements;
}

template <unsigned kRank>
void setLowerCorner(MapRequest& map, int64_t offset) {
  map.rank = kRank;
  map.corners->lower[0] = static_cast<int>(offset);
}

void setUpperCorner(MapRequest& map, int64_t offset) {
  map.corners->upper[0] = static_cast<int>(offset);
}

constexpr int64_t kLarge = int64_t{1} << 30;
constexpr Rule kRules[] = {
    {"start8", Base::kTiled, moveStart, 16, 8},
    {"rank0", Base::kTiled, setRank, 1, 0},
    {"rank6", Base::kTiled, setRank, 5, 6},
    {"extent0", Base::kTiled, setOuterExtent, 1, 0},
    {"extentPast2To32", Base::kTiled, setOuterExtent, 4 * kLarge, 4 * kLarge + 1},
    {"stride8", Base::kTiled, setOuterStride, kLarge + 16, kLarge + 8},
    {"stride2To40", Base::kTiled, setOuterStride, 1024 * kLarge - 16, 1024 * kLarge},
    {"box0", Base::kTiled, setBoxHeight, 1, 0},
    {"box257", Base::kTiled, setBoxHeight, 256, 257},
    {"boxRow24B", Base::kTiled, setBoxWidth, 4, 6},
    {"step0", Base::kTiled, setStep, 1, 0},
    {"step9", Base::kTiled, setStep, 8, 9},
    {"rowPastSwizzle32B", Base::kTiled, setSwizzledWidth<CU_TENSOR_MAP_SWIZZLE_32B>, 8, 12},
    {"rowPastSwizzle64B", Base::kTiled, setSwizzledWidth<CU_TENSOR_MAP_SWIZZLE_64B>, 16, 20},
    {"rowPastSwizzle128B", Base::kTiled, setSwizzledWidth<CU_TENSOR_MAP_SWIZZLE_128B>, 32, 36},
    {"nanForIntegers", Base::kTiled, setNanFill, 0, 1},
    {"interleavedRank2", Base::kInterleaved, setRank, 3, 2},
    {"interleavedStart16", Base::kInterleaved, moveStart, 32, 16},
    {"interleavedStride16", Base::kInterleaved, setOuterStride, kLarge + 32, kLarge + 16},
    {"interleavedSwizzle64B", Base::kInterleaved, setSwizzle, CU_TENSOR_MAP_SWIZZLE_32B,
     CU_TENSOR_MAP_SWIZZLE_64B},
    {"im2colStart8", Base::kIm2col, moveStart, 16, 8},
    {"im2colStride8", Base::kIm2col, setOuterStride, kLarge + 16, kLarge + 8},
    {"im2colRank2", Base::kIm2col, setRank, 3, 2},
    {"im2colChannels260", Base::kIm2col, setBoxWidth, 256, 260},
    {"im2colPixels1025", Base::kIm2col, setBoxHeight, 1024, 1025},
    {"im2colCornerOfRank3", Base::kIm2col, setLowerCorner<3>, -32768, -32769},
    {"im2colCornerOfRank4", Base::kIm2col, setLowerCorner<4>, -128, -129},
    {"im2colCornerOfRank5", Base::kIm2col, setLowerCorner<5>, -16, -17},
    {"im2colNoArea", Base::kIm2col, setUpperCorner, -7, -8},
    {"u4OddWidth", Base::kPacked, setWidth, 254, 255},
    {"u4NanFill", Base::kPacked, setNanFill, 0, 1},
    {"u4PaddedStart16", Base::kPadded, moveStart, 32, 16},
    {"u4PaddedStride16", Base::kPadded, setOuterStride, kLarge + 32, kLarge + 16},
    {"u4PaddedWidth192", Base::kPadded, setWidth, 128, 192},
    {"u4PaddedBox64", Base::kPadded, setBoxWidth, 128, 64},
    {"u4PaddedSwizzle64B", Base::kPadded, setSwizzle, CU_TENSOR_MAP_SWIZZLE_128B,
     CU_TENSOR_MAP_SWIZZLE_64B}};

MapRequest legalMap(Base base, CUdeviceptr address) {
  MapRequest map{.rank = 3,
                 .address = address,
                 .extent = {256, 8, 8, 8, 8, 8},
                 .stride = {4, 1 << 10, 1 << 13, 1 << 16, 1 << 19, 1 << 22},
                 .box = {8, 4, 1, 1, 1, 1}};
  if (base == Base::kInterleaved) {
    map.interleave = CU_TENSOR_MAP_INTERLEAVE_32B;
    map.swizzle = CU_TENSOR_MAP_SWIZZLE_32B;
  }
  if (base == Base::kIm2col) map.corners = MapRequest::Corners();
  if (base == Base::kPacked) map.type = CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B;
  if (base == Base::kPadded) map.type = CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B;
  if (base >= Base::kPacked) map.box[0] = 128;
  return map;
}

void checkIllegalMap(Case& test) {
  const Rule& rule = *std::ranges::find(kRules, test.params().text("rule"), &Rule::name);
  const bool isSubByte = rule.base >= Base::kPacked;
  test.expect(isSubByte ? "illegal_packed_map" : "illegal_map");
  requireAttribute(test, CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, "tensor maps");
  if (isSubByte && !test.target().has(kBlackwellBasics))
    test.unsupported("Sub-byte types need sm_100.");
  const MapRequest base = legalMap(rule.base, test.output(64).address());
  const auto encodeWith = [&](int64_t value) {
    MapRequest map = base;
    rule.set(map, value);
    test.tensorMap(map);
  };

  // Or a map that is refused for some other reason would pass.
  try {
    encodeWith(rule.legal);
  } catch (const DriverError& error) {
    return test.deviation(
        fmt::format("The legal value {} is refused too: {}", rule.legal, error.what()));
  }
  encodeWith(rule.illegal);
}

Matrix rules() {
  std::vector<Value> names;
  for (const Rule& rule : kRules) names.emplace_back(rule.name);
  return Matrix().axis("rule", names);
}

}  // namespace

GB10_PROBE(tma, IllegalMap,
           {.about = "The driver refuses a tensor map with one illegal size or alignment, and "
                     "takes the nearest legal one.",
            .source = vendorDoc(
                "https://docs.nvidia.com/cuda/cuda-driver-api/group__CUDA__TENSOR__MEMORY.html"),
            .matrix = rules(),
            .whyNotOmittable = "It launches no kernel.",
            .run = checkIllegalMap})

}  // namespace gb10
