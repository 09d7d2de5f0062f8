#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "fixtures/probe/case.h"

namespace gb10 {

/// Words that the CPU and the GPU both reach. The first values are unspecified.
class HostWords {
 public:
  /// `kind` is "pinned", "writeCombined", "registered", "pageable" or "managed". The case ends as
  /// unsupported if the device lacks that kind. The last two are for integrated GPUs alone.
  HostWords(Case& test, std::string_view kind, size_t count);

  std::span<uint32_t> words() const { return {static_cast<uint32_t*>(memory_.get()), count_}; }
  CUdeviceptr address(size_t index = 0) const { return address_ + index * sizeof(uint32_t); }

 private:
  using Owner = std::unique_ptr<void, std::function<void(void*)>>;

  void mapPages();

  size_t count_;
  Owner memory_;
  /// After the memory, so that it ends first.
  Owner registration_;
  CUdeviceptr address_ = 0;
};

/// Ends the case unless the device has the attribute: as unsupported, or as refused if
/// golden/devices says that this product has it.
void requireAttribute(Case& test, CUdevice_attribute attribute, std::string_view what);

}  // namespace gb10
