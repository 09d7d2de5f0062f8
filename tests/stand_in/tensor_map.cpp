// cuTensorMapEncodeTiled, with the rules that the Driver API's manual gives for it. It knows
// neither interleaved layouts nor packed types, and refuses them.
#include <cstdint>

#include "tests/stand_in/stand_in.h"

namespace {

unsigned bytesOf(CUtensorMapDataType type) {
  constexpr unsigned kBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  return type < CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B ? kBytes[type] : 0;
}

bool fitsSwizzle(unsigned rowBytes, CUtensorMapSwizzle swizzle) {
  if (swizzle == CU_TENSOR_MAP_SWIZZLE_NONE) return true;
  return rowBytes <= (swizzle < CU_TENSOR_MAP_SWIZZLE_128B ? 16U << swizzle : 128U);
}

bool isWithin(uint64_t value, uint64_t most) { return value >= 1 && value <= most; }

}  // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                                void* address, const cuuint64_t* extent, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
  if (const CUresult result = gb10::stand_in::admit("cuTensorMapEncodeTiled")) return result;
  const unsigned rowBytes = box[0] * bytesOf(type);
  bool legal =
      isWithin(rank, 5) && reinterpret_cast<uintptr_t>(map) % 64 == 0 &&
      reinterpret_cast<uintptr_t>(address) % 16 == 0 && rowBytes != 0 && rowBytes % 16 == 0 &&
      fitsSwizzle(rowBytes, swizzle) && interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
      (fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE || type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
  for (unsigned dimension = 0; legal && dimension < rank; ++dimension) {
    const uint64_t stride = dimension == 0 ? 0 : strides[dimension - 1];
    legal = isWithin(extent[dimension], 1ULL << 32) && isWithin(box[dimension], 256) &&
            isWithin(steps[dimension], 8) && stride % 16 == 0 && stride < 1ULL << 40;
  }
  if (!legal) return CUDA_ERROR_INVALID_VALUE;
  *map = {};
  return CUDA_SUCCESS;
}
