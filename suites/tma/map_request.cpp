#include "suites/tma/map_request.h"

#include <algorithm>
#include <memory>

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

MapRequest MapRequest::of(const TensorLayout& layout, CUdeviceptr address) {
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

MapRequest MapRequest::of(const Im2colLayout& layout, CUdeviceptr address) {
  MapRequest request = of(layout.tensor, address);
  request.corners = Corners();
  std::ranges::copy(layout.lowerCorner, request.corners->lower.begin());
  std::ranges::copy(layout.upperCorner, request.corners->upper.begin());
  return request;
}

CUtensorMap MapRequest::encode(Case& test) const {
  test.enter(Stage::kConfigure);
  void* const start = reinterpret_cast<void*>(address);
  const CUtensorMapFloatOOBfill fill = nanFill ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA
                                               : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  // Not the return value's own place, which GCC 12 does not align for a caller that discards it.
  const auto map = std::make_unique<CUtensorMap>();
  if (corners) {
    GB10_CUDA(cuTensorMapEncodeIm2col, map.get(), type, rank, start, extent.data(), &stride[1],
              corners->lower.data(), corners->upper.data(), box[0], box[1], step.data(), interleave,
              swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
  } else {
    GB10_CUDA(cuTensorMapEncodeTiled, map.get(), type, rank, start, extent.data(), &stride[1],
              box.data(), step.data(), interleave, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
  }
  return *map;
}

}  // namespace gb10
