#pragma once

#include <map>
#include <set>
#include <unordered_set>

#include "tools/capture/recorder/address_space.h"
#include "tools/capture/recorder/blob_writer.h"
#include "tools/capture/recorder/code_index.h"

namespace gb10::recording {

/// What the program has made that a replay cannot make again.
struct Unrepeatable {
  bool sharesPartOf(const Region& region) const;

  /// An address in each allocation that another process can reach.
  std::set<CUdeviceptr> sharedMemory;
  /// The same for those of cuMemCreate, which are known by their handles.
  std::set<CUmemGenericAllocationHandle> sharedHandles;
  std::map<CUdeviceptr, CUmemGenericAllocationHandle> mappings;
  /// Texture and surface objects.
  std::set<uint64_t> textures;
};

/// Finds and stores the memory that a launch can reach: its module's variables, each allocation
/// that a word of its parameters points into, and so on through the words of those. It only reads.
/// Its methods throw NotReplayable and DriverError.
class MemoryWalk {
 public:
  MemoryWalk(const BlobWriter& blobs, Unrepeatable unrepeatable, CUdevice device);

  /// Fills in the launch's regions, and what else it may use.
  void storeBefore(const Code& code, Launch& launch);
  void storeAfter(Launch& launch);

 private:
  void followParameter(ByteView parameter, Launch& launch);
  void followWords(ByteView bytes);
  /// False if the word is no address of the GPU's.
  bool follow(CUdeviceptr word);
  void add(Region region);
  std::vector<Blob> store(const Region& region, bool followsWords);
  ByteView read(const Region& region, uint64_t offset);

  const BlobWriter& blobs_;
  Unrepeatable unrepeatable_;
  CUdevice device_;
  /// As a GB10 can.
  bool readsPageableMemory_;
  AddressSpace space_;
  std::map<CUdeviceptr, Region> regions_;
  std::vector<CUdeviceptr> unread_;
  /// The words that the driver did not know.
  std::unordered_set<CUdeviceptr> unknown_;
  uint64_t totalBytes_ = 0;
  Bytes chunk_;
};

}  // namespace gb10::recording
