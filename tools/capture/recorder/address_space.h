#pragma once

#include <vector>

#include "fixtures/driver/api.h"

namespace gb10::recording {

/// The ranges that this process has mapped now. The driver reserves one for every device address,
/// so it need not be asked about a word that lies in none.
class AddressSpace {
 public:
  struct Range {
    CUdeviceptr begin = 0;
    CUdeviceptr end = 0;
    /// By the CPU.
    bool isReadable = false;
  };

  AddressSpace();

  /// Null if there is none.
  const Range* rangeOf(CUdeviceptr word) const {
    // Nearly all data is ruled out here.
    return word - kLowest < highest_ - kLowest ? search(word) : nullptr;
  }

 private:
  static constexpr CUdeviceptr kLowest = 1 << 20;

  const Range* search(CUdeviceptr word) const;

  std::vector<Range> ranges_;
  CUdeviceptr highest_ = kLowest;
};

}  // namespace gb10::recording
