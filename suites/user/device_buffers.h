#pragma once

#include <optional>

#include "fixtures/driver/virtual_memory.h"
#include "fixtures/probe/case.h"
#include "fixtures/probe_file/invocation.h"
#include "fixtures/probe_file/page_edges.h"

namespace gb10::probe_file {

/// A case's buffers on the device, filled and ready for one launch.
class DeviceBuffers {
 public:
  DeviceBuffers(Case& test, const Invocation& invocation);

  /// Makes them ready for another launch, with one of them at an unmapped page.
  void place(const Placement& placement);
  /// Makes them ready for the same launch again.
  void reset();

  std::vector<Argument> argumentsOf(const KernelCall& call);
  Bytes read(size_t buffer) const;
  /// Where the memory beside a buffer was overwritten, or nothing.
  std::string damage() const;

 private:
  CUdeviceptr addressOf(size_t buffer) const;
  void fill(size_t buffer);

  Case& test_;
  const Invocation& invocation_;
  std::vector<Buffer<uint8_t>> buffers_;
  std::optional<Placement> placement_;
  std::optional<SparseMemory> pages_;
  /// Of the buffer at the edge, from the origin of `pages_`.
  Extent extent_;
  uint64_t reservedForPages_ = 0;
};

}  // namespace gb10::probe_file
