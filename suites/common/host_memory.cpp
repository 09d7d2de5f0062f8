#include "suites/common/host_memory.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>
#include <sys/mman.h>

#include "fixtures/golden/known_value.h"

namespace gb10 {
namespace {

void requireKind(Case& test, std::string_view kind) {
  if ((kind == "pageable" || kind == "managed") && !test.device().isIntegrated()) {
    test.unsupported(fmt::format("Kernels use {} memory only on an integrated GPU.", kind));
  }
  if (kind == "pageable") {
    requireAttribute(test, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, "access to pageable memory");
  } else if (kind == "managed") {
    requireAttribute(test, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
                     "managed memory that the CPU may use while a kernel runs");
  } else {
    requireAttribute(test, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, "mapped host memory");
  }
  if (kind == "registered") {
    requireAttribute(test, CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, "cuMemHostRegister");
  }
}

}  // namespace

void requireAttribute(Case& test, CUdevice_attribute attribute, std::string_view what) {
  const Device& device = test.device();
  if (device.attribute(attribute) != 0) return;
  const std::optional<KnownValue> known =
      KnownValues(dataFolder() / "golden" / "devices", device.name(), device.sm())
          .find(*std::ranges::find(deviceAttributes(), attribute, &DeviceAttribute::id));
  if (!known || known->value == 0 || known->basis == Basis::kInferred ||
      device.attribute(CU_DEVICE_ATTRIBUTE_MPS_ENABLED) != 0) {
    test.unsupported(fmt::format("The device does not offer {}.", what));
  }
  test.expect({.basis = known->basis, .source = known->source});
  test.enter(Stage::kConfigure);
  test.refused(fmt::format("the driver does not offer {}, which an {} has", what, device.name()));
}

HostWords::HostWords(Case& test, std::string_view kind, size_t count) : count_(count) {
  requireKind(test, kind);
  const size_t bytes = count * sizeof(uint32_t);
  test.reserve(bytes);
  test.enter(Stage::kConfigure);

  if (kind == "managed") {
    GB10_CUDA(cuMemAllocManaged, &address_, bytes, CU_MEM_ATTACH_GLOBAL);
    memory_ = {reinterpret_cast<void*>(address_),
               [address = address_](void*) { GB10_CUDA_TRY(cuMemFree, address); }};
    return;
  }
  if (kind == "pageable") {
    mapPages();
    address_ = reinterpret_cast<CUdeviceptr>(memory_.get());
    return;
  }
  if (kind == "registered") {
    mapPages();
    GB10_CUDA(cuMemHostRegister, memory_.get(), bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
    registration_ = {memory_.get(), [](void* start) { GB10_CUDA_TRY(cuMemHostUnregister, start); }};
  } else {
    void* pinned = nullptr;
    GB10_CUDA(
        cuMemHostAlloc, &pinned, bytes,
        CU_MEMHOSTALLOC_DEVICEMAP | (kind == "writeCombined" ? CU_MEMHOSTALLOC_WRITECOMBINED : 0));
    memory_ = {pinned, [](void* start) { GB10_CUDA_TRY(cuMemFreeHost, start); }};
  }
  GB10_CUDA(cuMemHostGetDevicePointer, &address_, memory_.get(), 0);
}

// Not malloc: its pages may have been touched before, and may hold other things.
void HostWords::mapPages() {
  const size_t bytes = count_ * sizeof(uint32_t);
  void* const pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  memory_ = {pages, [bytes](void* start) { munmap(start, bytes); }};
}

}  // namespace gb10
