// Device memory is this process's own, so a wrong address crashes the case that made it.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

#include <sys/mman.h>
#include <unistd.h>

#include "support/descriptor.h"
#include "tests/stand_in/stand_in.h"

namespace {

using gb10::stand_in::admit;

constexpr size_t kGranularity = size_t{2} << 20;

void* pointerTo(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult copy(const char* call, void* to, const void* from, size_t bytes) {
  const CUresult result = admit(call);
  if (result == CUDA_SUCCESS) std::memmove(to, from, bytes);
  return result;
}

template <class T>
CUresult fill(CUdeviceptr address, T value, size_t count) {
  std::fill_n(static_cast<T*>(pointerTo(address)), count, value);
  return admit("cuMemset");
}

struct Allocation {
  size_t bytes;
  CUmemorytype type;
  bool isManaged = false;
};

std::map<CUdeviceptr, Allocation> allocations;

const std::pair<const CUdeviceptr, Allocation>* allocationAt(CUdeviceptr address) {
  const auto above = allocations.upper_bound(address);
  if (above == allocations.begin()) return nullptr;
  const auto& found = *std::prev(above);
  return address - found.first < found.second.bytes ? &found : nullptr;
}

CUresult allocate(const char* call, void** memory, Allocation allocation) {
  if (const CUresult result = admit(call)) return result;
  if (allocation.bytes == 0 || posix_memalign(memory, 512, allocation.bytes) != 0)
    return CUDA_ERROR_INVALID_VALUE;
  allocations[reinterpret_cast<CUdeviceptr>(*memory)] = allocation;
  return CUDA_SUCCESS;
}

CUresult admitIfPageable(const void* host) {
  return allocationAt(reinterpret_cast<CUdeviceptr>(host)) == nullptr ? admit("pageable_copy")
                                                                      : CUDA_SUCCESS;
}

CUresult release(void* memory) {
  allocations.erase(reinterpret_cast<CUdeviceptr>(memory));
  std::free(memory);
  return CUDA_SUCCESS;
}

CUresult resultOf(bool succeeded) { return succeeded ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE; }

CUresult mapAt(CUdeviceptr address, size_t bytes, int flags, int file, size_t offset) {
  return resultOf((address | bytes | offset) % kGranularity == 0 &&
                  mmap(pointerTo(address), bytes, PROT_NONE, MAP_FIXED | flags, file, offset) !=
                      MAP_FAILED);
}

/// A descriptor of the memory that is mapped at each address.
std::map<CUdeviceptr, int> mappedFiles;

}  // namespace

// The system refuses to write from an unmapped address, where a read would crash this process.
bool gb10::stand_in::isMapped(const void* address) {
  const gb10::Descriptor sink(memfd_create("stand-in", MFD_CLOEXEC));
  return write(sink.get(), address, 1) == 1;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  return allocate("cuMemHostAlloc", memory, {bytes, CU_MEMORYTYPE_HOST});
}

CUresult cuMemGetAddressRange(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  const auto* const found = allocationAt(address);
  if (found == nullptr) return CUDA_ERROR_NOT_FOUND;
  *start = found->first;
  *bytes = found->second.bytes;
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* names, void** values,
                                CUdeviceptr address) {
  const auto* const found = allocationAt(address);
  for (unsigned index = 0; found != nullptr && index < count; ++index) {
    if (names[index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *static_cast<unsigned*>(values[index]) = found->second.type;
    if (names[index] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      *static_cast<bool*>(values[index]) = found->second.isManaged;
    if (names[index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
      *static_cast<CUdeviceptr*>(values[index]) = found->first;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  static double taken = 0;
  if ((taken += static_cast<double>(bytes)) > gb10::stand_in::scriptedNumber("most", INFINITY))
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (const double left = gb10::stand_in::scriptedNumber("host_has", 0); left > 0) {
    std::ofstream(std::string(std::getenv("FAKE_SYSTEM")) + "/proc/meminfo")
        << "MemAvailable: " << static_cast<uint64_t>(left - 2 * taken) / 1024 << " kB\n";
  }
  void* memory = nullptr;
  const CUresult result = allocate("cuMemAlloc", &memory, {bytes, CU_MEMORYTYPE_DEVICE});
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return result;
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned) {
  const CUresult result = cuMemAlloc(address, bytes);
  if (result == CUDA_SUCCESS) allocations.at(*address).isManaged = true;
  return result;
}
CUresult cuMemFree(CUdeviceptr address) { return release(pointerTo(address)); }
CUresult cuMemFreeHost(void* memory) { return release(memory); }
CUresult cuMemHostRegister(void*, size_t bytes, unsigned) { return resultOf(bytes > 0); }
CUresult cuMemHostUnregister(void*) { return CUDA_SUCCESS; }

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned) {
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  if (const CUresult result = admitIfPageable(from)) return result;
  return copy("cuMemcpyHtoD", pointerTo(to), from, bytes);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) {
  gb10::stand_in::spendOnCopy(4 * bytes);
  return cuMemcpyHtoD(to, from, bytes);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  if (const CUresult result = admitIfPageable(to)) return result;
  return copy("cuMemcpyDtoH", to, pointerTo(from), bytes);
}
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  gb10::stand_in::spendOnCopy(2 * bytes);
  return copy("cuMemcpyDtoD", pointerTo(to), pointerTo(from), bytes);
}
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(to, value, count);
}
CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(to, value, count);
}
CUresult cuMemsetD32(CUdeviceptr to, unsigned value, size_t count) {
  return fill(to, value, count);
}

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  *granularity = kGranularity;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t, CUdeviceptr,
                             unsigned long long) {
  void* const range = mmap(nullptr, bytes + kGranularity, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  *address =
      (reinterpret_cast<CUdeviceptr>(range) + kGranularity - 1) / kGranularity * kGranularity;
  return resultOf(range != MAP_FAILED);
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return resultOf(munmap(pointerTo(address), bytes) == 0);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp*,
                     unsigned long long) {
  const int file = memfd_create("stand-in", MFD_CLOEXEC);
  *handle = file;
  return resultOf(bytes % kGranularity == 0 && ftruncate(file, bytes) == 0);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return resultOf(close(static_cast<int>(handle)) == 0);
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long) {
  mappedFiles[address] = dup(static_cast<int>(handle));
  return mapAt(address, bytes, MAP_SHARED, static_cast<int>(handle), offset);
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  const auto mapped = mappedFiles.find(reinterpret_cast<CUdeviceptr>(address));
  if (mapped != mappedFiles.end()) *handle = dup(mapped->second);
  return resultOf(mapped != mappedFiles.end());
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  if (const auto mapped = mappedFiles.extract(address)) close(mapped.mapped());
  return mapAt(address, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc*, size_t) {
  return resultOf(mprotect(pointerTo(address), bytes, PROT_READ | PROT_WRITE) == 0);
}
