// Memory for a library's call, as the suite gives it: poisoned, and between guard bands.
#pragma once

#include "replay.h"

namespace replay {

class Memory {
 public:
  explicit Memory(size_t size) : size_(size) {
    const size_t words = (size + 2 * kGuard + kRoom) / 4;
    CHECK(cuMemAlloc(&base_, 4 * words));
    CHECK(cuMemsetD32(base_, kPoison, words));
  }
  explicit Memory(const Data& data) : Memory(data.bytes.size()) {
    if (size_ > 0) upload(base_ + kGuard, data);
  }
  Memory(const Memory&) = delete;
  ~Memory() { cuMemFree(base_); }

  void* at(size_t offset = 0) const { return reinterpret_cast<void*>(base_ + kGuard + offset); }
  Data read() const { return download(base_ + kGuard, size_); }
  void expectGuardsUntouched() const {
    expectUntouched(base_, kGuard, kPoison);
    expectUntouched(base_ + kGuard + size_, kGuard, kPoison);
  }

 private:
  static constexpr size_t kGuard = 1024;
  /// Some drivers let a small tensor's copies fault unless 128 KiB follow its start.
  static constexpr size_t kRoom = 132 << 10;

  size_t size_;
  CUdeviceptr base_ = 0;
};

inline void synchronize() {
  stage = "sync";
  CHECK(cuCtxSynchronize());
}

}  // namespace replay
