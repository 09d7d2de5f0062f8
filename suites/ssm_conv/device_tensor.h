#pragma once

#include <optional>

#include "fixtures/conv/conv_layout.h"
#include "fixtures/probe/case.h"

namespace gb10 {

enum class Placement {
  kGuardBands,
  kAfterUnmappedPage,
  kBeforeUnmappedPage,
  /// A tensor of gigabytes gets memory only for its rows and where a wrapped offset would land.
  kSparseIfLarge,
};

/// Strided rows on the device, with poison all around them.
class DeviceTensor {
 public:
  struct Contents {
    Bytes elements;
    /// The first place outside the rows that was written, in elements from the base.
    std::optional<int64_t> strayWrite;
  };

  DeviceTensor(Case& test, const RowLayout& layout, unsigned elementBytes, Placement placement);

  CUdeviceptr address() const { return base_; }
  bool isSparse() const { return sparse_.has_value(); }

  /// Takes the elements without padding, in the host's order, as the next two do.
  void write(ByteView elements) const;
  /// Output, which sabotage may corrupt.
  Contents read() const;
  bool stillHolds(ByteView elements) const;

 private:
  void mapSparsely(const std::vector<Extent>& wanted, int64_t baseOffset);
  /// Where a byte lies in the concatenation of the backed extents.
  size_t indexOf(int64_t offset) const;
  int64_t offsetOf(size_t index) const;
  Bytes readBacked() const;
  /// Copies the elements out, and leaves poison in their place.
  Bytes takeElements(Bytes& backed) const;
  void offerToSabotage(Bytes& bytes) const;

  Case& test_;
  RowLayout layout_;
  unsigned elementBytes_;
  std::vector<Extent> runs_;
  /// All the memory that it has, in bytes from the base.
  std::vector<Extent> backed_;
  std::optional<SparseMemory> sparse_;
  CUdeviceptr base_ = 0;
};

}  // namespace gb10
