#include "suites/texture/resource.h"

#include <algorithm>
#include <map>

#include "fixtures/driver/copy.h"
#include "support/multiples.h"

namespace gb10::texture {
namespace {

/// The driver does not say how it pads an array. These are all far smaller than one large page.
constexpr uint64_t kArrayBytes = 2 << 20;

CUarray_format formatOf(const NumberType& type) {
  static const std::map<std::string_view, CUarray_format> kFormats = {
      {"u8", CU_AD_FORMAT_UNSIGNED_INT8},   {"s8", CU_AD_FORMAT_SIGNED_INT8},
      {"u16", CU_AD_FORMAT_UNSIGNED_INT16}, {"s16", CU_AD_FORMAT_SIGNED_INT16},
      {"u32", CU_AD_FORMAT_UNSIGNED_INT32}, {"s32", CU_AD_FORMAT_SIGNED_INT32},
      {"f16", CU_AD_FORMAT_HALF},           {"f32", CU_AD_FORMAT_FLOAT}};
  return kFormats.at(type.name);
}

size_t slicesOf(const Texels& texels) {
  return static_cast<size_t>(texels.size[2]) * texels.layers;
}

CUDA_ARRAY3D_DESCRIPTOR shapeOf(Storage storage, const Geometry& geometry, const Texels& texels) {
  CUDA_ARRAY3D_DESCRIPTOR shape{};
  shape.Width = texels.size[0];
  shape.Height = geometry.dimensions > 1 ? texels.size[1] : 0;
  shape.Depth = slicesOf(texels) > 1 ? slicesOf(texels) : 0;
  shape.Format = formatOf(texels.type);
  shape.NumChannels = texels.channels;
  if (geometry.isLayered) shape.Flags |= CUDA_ARRAY3D_LAYERED;
  if (geometry.isCube) shape.Flags |= CUDA_ARRAY3D_CUBEMAP;
  if (storage == Storage::kGatherArray) shape.Flags |= CUDA_ARRAY3D_TEXTURE_GATHER;
  if (storage == Storage::kSurfaceArray) shape.Flags |= CUDA_ARRAY3D_SURFACE_LDST;
  return shape;
}

/// Of all the texels, with neither end filled in.
CUDA_MEMCPY3D copyOf(const Texels& texels) {
  CUDA_MEMCPY3D copy{};
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = texels.size[0] * texels.texelBytes();
  copy.srcHeight = copy.dstHeight = copy.Height = texels.size[1];
  copy.Depth = slicesOf(texels);
  return copy;
}

void upload(CUarray array, const Texels& texels) {
  CUDA_MEMCPY3D copy = copyOf(texels);
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = texels.bytes.data();
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  GB10_CUDA(cuMemcpy3D, &copy);
}

}  // namespace

Resource::Resource(Case& test, Storage storage, const Geometry& geometry,
                   std::span<const Texels> levels)
    : type_(levels[0].type) {
  test.enter(Stage::kConfigure);
  if (storage == Storage::kLinear || storage == Storage::kPitched) {
    placeInMemory(test, levels[0], storage == Storage::kPitched);
    return;
  }
  test.reserve(kArrayBytes);
  if (storage == Storage::kMipmap) {
    placeInMipmap(shapeOf(storage, geometry, levels[0]), levels);
  } else {
    placeInArray(shapeOf(storage, geometry, levels[0]), levels[0]);
  }
}

Resource::~Resource() {
  if (texture_) GB10_CUDA_TRY(cuTexObjectDestroy, *texture_);
  if (surface_) GB10_CUDA_TRY(cuSurfObjectDestroy, *surface_);
}

void Resource::placeInMemory(Case& test, const Texels& texels, bool isPitched) {
  const size_t alignment = test.device().attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
  const size_t rowBytes = texels.size[0] * texels.texelBytes();
  const size_t pitch =
      roundedUp(rowBytes + 1, test.device().attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT));
  Bytes rows(pitch * texels.size[1]);
  fillWithPoison(rows);
  for (size_t row = 0; row * pitch < rows.size(); ++row)
    std::copy_n(&texels.bytes[row * rowBytes], rowBytes, &rows[row * pitch]);
  const CUdeviceptr address =
      roundedUp(test.output<uint8_t>(rows.size() + alignment).address(), alignment);
  copyToDevice(address, rows);

  const auto channels = static_cast<unsigned>(texels.channels);
  if (isPitched) {
    description_.resType = CU_RESOURCE_TYPE_PITCH2D;
    description_.res.pitch2D = {address,
                                formatOf(type_),
                                channels,
                                static_cast<size_t>(texels.size[0]),
                                static_cast<size_t>(texels.size[1]),
                                pitch};
  } else {
    description_.resType = CU_RESOURCE_TYPE_LINEAR;
    description_.res.linear = {address, formatOf(type_), channels, rowBytes};
  }
}

void Resource::placeInArray(const CUDA_ARRAY3D_DESCRIPTOR& shape, const Texels& texels) {
  CUarray array = nullptr;
  GB10_CUDA(cuArray3DCreate, &array, &shape);
  array_ = {array, [](CUarray owned) { GB10_CUDA_TRY(cuArrayDestroy, owned); }};
  upload(array, texels);
  description_.resType = CU_RESOURCE_TYPE_ARRAY;
  description_.res.array.hArray = array;
}

void Resource::placeInMipmap(const CUDA_ARRAY3D_DESCRIPTOR& shape, std::span<const Texels> levels) {
  CUmipmappedArray mipmap = nullptr;
  GB10_CUDA(cuMipmappedArrayCreate, &mipmap, &shape, levels.size());
  mipmap_ = {mipmap, [](CUmipmappedArray owned) { GB10_CUDA_TRY(cuMipmappedArrayDestroy, owned); }};
  for (unsigned level = 0; level < levels.size(); ++level) {
    CUarray array = nullptr;
    GB10_CUDA(cuMipmappedArrayGetLevel, &array, mipmap, level);
    upload(array, levels[level]);
  }
  description_.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  description_.res.mipmap.hMipmappedArray = mipmap;
}

CUtexObject Resource::makeTexture(const Sampler& sampler) {
  CUDA_TEXTURE_DESC sampling{};
  for (int axis = 0; axis < 3; ++axis)
    sampling.addressMode[axis] = static_cast<CUaddress_mode>(sampler.addressing[axis]);
  sampling.filterMode = sampler.isLinear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  sampling.flags = CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION;
  if (type_.isInteger() && !sampler.normalizesValues) sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  if (sampler.normalizesCoordinates) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  sampling.mipmapFilterMode =
      sampler.blendsLevels ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  sampling.mipmapLevelBias = sampler.levelBias;
  sampling.minMipmapLevelClamp = sampler.firstLevel;
  sampling.maxMipmapLevelClamp = sampler.lastLevel;
  for (int channel = 0; channel < 4; ++channel)
    sampling.borderColor[channel] =
        std::bit_cast<float>(registerOf(type_, sampler.border[channel]));
  CUtexObject object = 0;
  GB10_CUDA(cuTexObjectCreate, &object, &description_, &sampling, nullptr);
  return texture_.emplace(object);
}

CUsurfObject Resource::makeSurface() {
  CUsurfObject object = 0;
  GB10_CUDA(cuSurfObjectCreate, &object, &description_);
  return surface_.emplace(object);
}

void Resource::download(Texels& texels) const {
  CUDA_MEMCPY3D copy = copyOf(texels);
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = array_.get();
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = texels.bytes.data();
  GB10_CUDA(cuMemcpy3D, &copy);
}

}  // namespace gb10::texture
