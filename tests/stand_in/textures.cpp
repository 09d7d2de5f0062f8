// Mipmaps, and texture and surface objects, with the rules that the Driver API's manual gives for
// them. No kernel runs here, so an object stands for nothing.
#include <vector>

#include "tests/stand_in/stand_in.h"

struct CUmipmappedArray_st {
  std::vector<CUarray> levels;
};

namespace {

using gb10::stand_in::admit;
using gb10::stand_in::attribute;

bool isLegal(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& sampling) {
  const int alignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
  const int pitchAlignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      return (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    case CU_RESOURCE_TYPE_LINEAR: return resource.res.linear.devPtr % alignment == 0;
    case CU_RESOURCE_TYPE_PITCH2D:
      return resource.res.pitch2D.devPtr % alignment == 0 &&
             resource.res.pitch2D.pitchInBytes % pitchAlignment == 0;
    default: return true;
  }
}

}  // namespace

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* shape,
                                unsigned levels) {
  if (const CUresult result = admit("cuMipmappedArrayCreate")) return result;
  *mipmap = new CUmipmappedArray_st{std::vector<CUarray>(levels)};
  const auto halve = [](size_t& side) { side = side > 1 ? side / 2 : side; };
  CUDA_ARRAY3D_DESCRIPTOR next = *shape;
  for (CUarray& level : (*mipmap)->levels) {
    if (const CUresult result = cuArray3DCreate(&level, &next)) return result;
    halve(next.Width);
    halve(next.Height);
    if ((next.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) == 0) halve(next.Depth);
  }
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  if (level >= mipmap->levels.size()) return CUDA_ERROR_INVALID_VALUE;
  *array = mipmap->levels[level];
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
  for (CUarray level : mipmap->levels) cuArrayDestroy(level);
  delete mipmap;
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC*) {
  *texture = 1;
  gb10::stand_in::traced("cuTexObjectCreate", {texture}, [] { return CUDA_SUCCESS; });
  return isLegal(*resource, *sampling) ? admit("cuTexObjectCreate") : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  *surface = 1;
  return resource->resType == CU_RESOURCE_TYPE_ARRAY ? admit("cuSurfObjectCreate")
                                                     : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexObjectDestroy(CUtexObject) { return CUDA_SUCCESS; }
CUresult cuSurfObjectDestroy(CUsurfObject) { return CUDA_SUCCESS; }
