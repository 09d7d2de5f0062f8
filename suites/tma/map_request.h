#pragma once

#include <array>
#include <optional>

#include "fixtures/probe/case.h"
#include "fixtures/reference/im2col.h"

namespace gb10 {

/// The arguments of cuTensorMapEncodeTiled or cuTensorMapEncodeIm2col, legal or not. The arrays
/// have room for one dimension too many.
struct MapRequest {
  struct Corners {
    std::array<int, 4> lower{};
    std::array<int, 4> upper{};
  };

  static MapRequest of(const TensorLayout& layout, CUdeviceptr address);
  static MapRequest of(const Im2colLayout& layout, CUdeviceptr address);

  /// Enters the stage `configure`. Throws DriverError if the driver refuses.
  CUtensorMap encode(Case& test) const;

  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32;
  unsigned rank = 2;
  CUdeviceptr address = 0;
  std::array<uint64_t, 6> extent{};
  /// In bytes. The driver is not given the first.
  std::array<uint64_t, 6> stride{};
  /// In im2col mode, the channels of a pixel and the pixels of a column.
  std::array<uint32_t, 6> box{};
  std::array<uint32_t, 6> step{1, 1, 1, 1, 1, 1};
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  bool nanFill = false;
  /// Asks for im2col mode.
  std::optional<Corners> corners;
};

}  // namespace gb10
