#include "suites/tma/map_request.h"

#include <algorithm>

namespace gb10 {
namespace {

CUtensorMapDataType dataTypeOf(ElementType type) {
  constexpr CUtensorMapDataType kTypes[] = {
      CU_TENSOR_MAP_DATA_TYPE_UINT8,   CU_TENSOR_MAP_DATA_TYPE_UINT16,
      CU_TENSOR_MAP_DATA_TYPE_UINT32,  CU_TENSOR_MAP_DATA_TYPE_INT32,
      CU_TENSOR_MAP_DATA_TYPE_UINT64,  CU_TENSOR_MAP_DATA_TYPE_INT64,
      CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
      CU_TENSOR_MAP_DATA_TYPE_FLOAT32, CU_TENSOR_MAP_DATA_TYPE_FLOAT64};
  return kTypes[static_cast<unsigned>(type)];
}

}  // namespace

MapRequest requestFor(const TensorLayout& layout, CUdeviceptr address) {
  MapRequest request{.type = dataTypeOf(layout.type),
                     .rank = layout.rank,
                     .address = address,
                     .swizzle = static_cast<CUtensorMapSwizzle>(layout.swizzle),
                     .nanFill = layout.nanFill};
  std::ranges::copy(layout.extent, request.extent.begin());
  std::ranges::copy(layout.stride, request.stride.begin());
  std::ranges::copy(layout.box, request.box.begin());
  std::ranges::copy(layout.step, request.step.begin());
  return request;
}

MapRequest requestFor(const Im2colLayout& layout, CUdeviceptr address) {
  MapRequest request = requestFor(layout.tensor, address);
  request.corners = MapRequest::Corners();
  std::ranges::copy(layout.lowerCorner, request.corners->lower.begin());
  std::ranges::copy(layout.upperCorner, request.corners->upper.begin());
  return request;
}

}  // namespace gb10
