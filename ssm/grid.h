// What the two planners of launches share.
#pragma once

#include <cstdint>

namespace gb10 {

constexpr uint64_t kMaxGridHeight = 65535;
// The warps of a block lie along the tokens, so that L1 serves the rows and weights they share.
constexpr uint64_t kMaxBlockHeight = 4;

inline uint64_t ceilDivide(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }

inline bool isAligned(const void* address, unsigned bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

}  // namespace gb10
