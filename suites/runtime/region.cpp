#include "suites/runtime/region.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/driver/copy.h"

namespace gb10::runtime {

Region::Region(Case& test, std::string_view kind, Reach size, size_t elementBytes)
    : test_(test), size_(size) {
  // The driver does not say how it pads these, but they are far smaller than one large page.
  if (kind == "pitched" || kind == "array") test.reserve(2 << 20);
  test.enter(Stage::kConfigure);
  if (kind == "pitched") {
    GB10_CUDA(cuMemAllocPitch, &address_, &size_.bytes, size.bytes, size.rows * size.slices, 4);
    pitched_ = {reinterpret_cast<void*>(address_), [](void* start) {
                  GB10_CUDA_TRY(cuMemFree, reinterpret_cast<CUdeviceptr>(start));
                }};
  }
  expected_ = test.random().bits<uint8_t>(offsetOf({0, 0, size.slices}));

  if (kind == "pitched") {
    copyToDevice(address_, expected_);
  } else if (kind == "device") {
    address_ = test.input(expected_).address();
  } else if (kind == "array") {
    makeArray(elementBytes);
  } else {
    type_ = CU_MEMORYTYPE_HOST;
    if (kind == "pinned") {
      pinned_.emplace(test, kind, expected_.size() / sizeof(uint32_t) + 1);
      host_ = reinterpret_cast<uint8_t*>(pinned_->words().data());
    } else {
      pageable_.resize(expected_.size());
      host_ = pageable_.data();
    }
    std::ranges::copy(expected_, host_);
  }
}

void Region::makeArray(size_t elementBytes) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{
      .Width = size_.bytes / elementBytes,
      .Height = size_.rows,
      .Depth = size_.slices > 1 ? size_.slices : 0,
      .Format = elementBytes == 1 ? CU_AD_FORMAT_UNSIGNED_INT8 : CU_AD_FORMAT_UNSIGNED_INT32,
      .NumChannels = elementBytes == 1 ? 1U : 4U};
  CUarray array = nullptr;
  GB10_CUDA(cuArray3DCreate, &array, &shape);
  array_ = {array, [](CUarray owned) { GB10_CUDA_TRY(cuArrayDestroy, owned); }};
  type_ = CU_MEMORYTYPE_ARRAY;

  CUDA_MEMCPY3D copy = wholeCopy(expected_);
  beDestinationOf(copy, {});
  GB10_CUDA(cuMemcpy3D, &copy);
}

CUDA_MEMCPY3D Region::wholeCopy(Bytes& bytes) const {
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = copy.dstHost = bytes.data();
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = size_.bytes;
  copy.srcHeight = copy.dstHeight = copy.Height = size_.rows;
  copy.Depth = size_.slices;
  return copy;
}

void Region::beSourceOf(CUDA_MEMCPY3D& copy, Reach place) const {
  copy.srcXInBytes = place.bytes;
  copy.srcY = place.rows;
  copy.srcZ = place.slices;
  copy.srcMemoryType = type_;
  copy.srcHost = host_;
  copy.srcDevice = address_;
  copy.srcArray = array_.get();
  copy.srcPitch = pitch();
  copy.srcHeight = size_.rows;
}

void Region::beDestinationOf(CUDA_MEMCPY3D& copy, Reach place) const {
  copy.dstXInBytes = place.bytes;
  copy.dstY = place.rows;
  copy.dstZ = place.slices;
  copy.dstMemoryType = type_;
  copy.dstHost = host_;
  copy.dstDevice = address_;
  copy.dstArray = array_.get();
  copy.dstPitch = pitch();
  copy.dstHeight = size_.rows;
}

bool Region::check(std::string_view what) {
  Bytes actual(expected_.size());
  if (type_ == CU_MEMORYTYPE_ARRAY) {
    CUDA_MEMCPY3D copy = wholeCopy(actual);
    beSourceOf(copy, {});
    GB10_CUDA(cuMemcpy3D, &copy);
  } else if (type_ == CU_MEMORYTYPE_DEVICE) {
    copyToHost(actual, address_);
  } else {
    std::copy_n(host_, actual.size(), actual.begin());
  }
  test_.offerToSabotage(std::span(actual));
  return test_.expectEqual(what, actual, expected_, [&](size_t index) {
    return fmt::format("slice {}, row {}, byte {}", index / pitch() / size_.rows,
                       index / pitch() % size_.rows, index % pitch());
  });
}

}  // namespace gb10::runtime
