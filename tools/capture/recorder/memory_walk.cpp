#include "tools/capture/recorder/memory_walk.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "fixtures/cubin/contents.h"
#include "fixtures/probe/memory_budget.h"

namespace gb10::recording {
namespace {

struct Pointer {
  explicit Pointer(CUdeviceptr word) {
    std::array names = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, 5> places = {&type, &isManaged, &device, &reservedAt, &reservedBytes};
    GB10_CUDA(cuPointerGetAttributes, names.size(), names.data(), places.data(), word);
  }

  /// Zero if the driver does not know it.
  unsigned type = 0;
  unsigned isManaged = 0;
  int device = 0;
  CUdeviceptr reservedAt = 0;
  size_t reservedBytes = 0;
};

std::optional<Region> mappingAt(CUdeviceptr address) {
  CUdeviceptr start = 0;
  size_t bytes = 0;
  if (GB10_CUDA_TRY(cuMemGetAddressRange, &start, &bytes, address) != CUDA_SUCCESS)
    return std::nullopt;
  return Region{start, bytes};
}

/// A tensor may lie across many mappings of one reserved range, as in PyTorch's expandable
/// segments.
Region allocationAt(CUdeviceptr word, const Pointer& pointer) {
  Region whole = mappingAt(word).value();
  while (whole.address > pointer.reservedAt) {
    const std::optional<Region> before = mappingAt(whole.address - 1);
    if (!before) break;
    whole = {before->address, whole.end() - before->address};
  }
  while (whole.end() < pointer.reservedAt + pointer.reservedBytes) {
    const std::optional<Region> next = mappingAt(whole.end());
    if (!next) break;
    whole.bytes = next->end() - whole.address;
  }
  return whole;
}

void requireOwnDeviceMemory(const Pointer& pointer, CUdevice device) {
  if (pointer.isManaged != 0)
    throw NotReplayable("it uses managed memory, which the host may change as it runs");
  if (pointer.type != CU_MEMORYTYPE_DEVICE)
    throw NotReplayable("it uses the host's memory, and may wait for the host");
  if (pointer.device != device) throw NotReplayable("it uses another GPU's memory");
}

bool canReadPageableMemory(CUdevice device) {
  int can = 0;
  GB10_CUDA(cuDeviceGetAttribute, &can, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device);
  return can != 0;
}

}  // namespace

bool Unrepeatable::sharesPartOf(const Region& region) const {
  return sharedMemory.lower_bound(region.address) != sharedMemory.lower_bound(region.end()) ||
         std::any_of(mappings.lower_bound(region.address), mappings.lower_bound(region.end()),
                     [&](const auto& mapping) { return sharedHandles.contains(mapping.second); });
}

MemoryWalk::MemoryWalk(const BlobWriter& blobs, Unrepeatable unrepeatable, CUdevice device)
    : blobs_(blobs),
      unrepeatable_(std::move(unrepeatable)),
      device_(device),
      readsPageableMemory_(canReadPageableMemory(device)),
      chunk_(kChunkBytes) {}

void MemoryWalk::add(Region region) {
  if (unrepeatable_.sharesPartOf(region))
    throw NotReplayable("it uses memory that another process shares, and may wait for that");
  const uint64_t most = MemoryBudget::usersLimit().value_or(MemoryBudget::kUsualBytes);
  if ((totalBytes_ += region.bytes) > most) {
    throw NotReplayable(fmt::format(
        "it can reach more than the {} MiB that a case may have (GB10_CTS_MEMORY_BUDGET_MIB)",
        most >> 20));
  }
  unread_.push_back(region.address);
  regions_.emplace(region.address, std::move(region));
}

bool MemoryWalk::follow(CUdeviceptr word) {
  const auto above = regions_.upper_bound(word);
  if (above != regions_.begin() && word < std::prev(above)->second.end()) return true;
  const Pointer pointer(word);
  if (pointer.type == 0) return false;
  requireOwnDeviceMemory(pointer, device_);
  add(allocationAt(word, pointer));
  return true;
}

void MemoryWalk::followWords(ByteView bytes) {
  for (size_t at = 0; at + kWordBytes <= bytes.size(); at += kWordBytes) {
    const CUdeviceptr word = wordAt(bytes, at);
    if (space_.rangeOf(word) != nullptr && !unknown_.contains(word) && !follow(word))
      unknown_.insert(word);
  }
}

void MemoryWalk::followParameter(ByteView parameter, Launch& launch) {
  // A struct's padding holds whatever was on the stack, so only a whole parameter is surely meant.
  const bool isMeant = parameter.size() == kWordBytes;
  for (size_t at = 0; at + kWordBytes <= parameter.size(); at += kWordBytes) {
    const CUdeviceptr word = wordAt(parameter, at);
    if (isMeant && unrepeatable_.textures.contains(word))
      throw NotReplayable("it may use a texture or a surface");
    const AddressSpace::Range* const range = space_.rangeOf(word);
    // It may point just past the end of its allocation.
    if (range == nullptr || follow(word) || follow(word - 1)) continue;
    // Python's heap lies so low that any large count would seem to point into it.
    if (!readsPageableMemory_ || !range->isReadable || word <= UINT32_MAX) continue;
    if (isMeant) throw NotReplayable("it may use the host's pageable memory");
    launch.hostAddresses.push_back(word);
  }
}

ByteView MemoryWalk::read(const Region& region, uint64_t offset) {
  const size_t bytes = std::min(kChunkBytes, region.bytes - offset);
  GB10_CUDA(cuMemcpyDtoH, chunk_.data(), region.address + offset, bytes);
  return {chunk_.data(), bytes};
}

std::vector<Blob> MemoryWalk::store(const Region& region, bool followsWords) {
  // What does not fit must leave the room to later launches.
  if (region.bytes > blobs_.room()) {
    std::set<uint64_t> fresh;
    uint64_t needed = 0;
    for (uint64_t offset = 0; offset < region.bytes; offset += kChunkBytes) {
      const Blob blob = Blob::of(read(region, offset));
      if (!blobs_.has(blob) && fresh.insert(blob.hash).second)
        blobs_.requireRoom(needed += blob.bytes);
    }
  }
  std::vector<Blob> chunks;
  for (uint64_t offset = 0; offset < region.bytes; offset += kChunkBytes) {
    const ByteView bytes = read(region, offset);
    chunks.push_back(blobs_.put(bytes));
    if (followsWords) followWords(bytes);
  }
  return chunks;
}

void MemoryWalk::storeBefore(const Code& code, Launch& launch) {
  for (const std::string& name : variablesOf(code.cubin->bytes)) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    if (GB10_CUDA_TRY(cuModuleGetGlobal, &address, &bytes, code.module, name.c_str()) !=
        CUDA_SUCCESS) {
      launch.doubt = "one of its module's variables could not be recorded";
      continue;
    }
    if (regions_.contains(address)) continue;
    if (const Pointer pointer(address); pointer.isManaged != 0)
      requireOwnDeviceMemory(pointer, device_);
    add({address, bytes, name});
  }
  if (!unrepeatable_.textures.empty())
    launch.doubt = "it may use a texture or a surface, which was not recorded";
  for (const Bytes& parameter : launch.parameters) followParameter(parameter, launch);
  while (!unread_.empty()) {
    Region& region = regions_.at(unread_.back());
    unread_.pop_back();
    region.after = region.before = store(region, /*followsWords=*/true);
  }
  for (auto& [address, region] : regions_) {
    if (!launch.regions.empty() && address < launch.regions.back().end())
      throw NotReplayable("it reaches a variable's neighbours by their address");
    launch.regions.push_back(std::move(region));
  }
}

void MemoryWalk::storeAfter(Launch& launch) {
  for (Region& region : launch.regions) region.after = store(region, /*followsWords=*/false);
}

}  // namespace gb10::recording
