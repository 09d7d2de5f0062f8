// The inputs that tensor-mirror gave an RTX 5070 Ti, made anew from its seed.
#pragma once

#include "fixtures/reference/mma/instruction.h"
#include "support/bytes.h"

namespace gb10::mma {

/// Containers of one width, as that project's files hold them. Packed FP4 takes a byte too.
class Elements {
 public:
  Elements(const Type& type, size_t count) : width_((type.bits + 7) / 8), bytes_(count * width_) {}

  size_t size() const { return bytes_.size() / width_; }
  int bits() const { return 8 * static_cast<int>(width_); }
  ByteView bytes() const { return bytes_; }

  uint32_t get(size_t index) const {
    uint32_t value = 0;
    for (size_t byte = 0; byte < width_; ++byte)
      value |= uint32_t{bytes_[index * width_ + byte]} << 8 * byte;
    return value;
  }
  void set(size_t index, uint64_t value) {
    for (size_t byte = 0; byte < width_; ++byte)
      bytes_[index * width_ + byte] = static_cast<uint8_t>(value >> 8 * byte);
  }

 private:
  size_t width_;
  Bytes bytes_;
};

/// Each is tile after tile. A has rows along K, B columns along K, and B's scales are by block.
struct ChainInputs {
  const Elements& a;
  const Elements& b;
  const Elements& c;
  const Elements& scaleA;
  const Elements& scaleB;
};

/// A tile of a form without scales is this many instructions long.
constexpr int kPlainSteps = 16;
/// One with scales is one instruction long, and an output chains this many tiles.
constexpr int kScaledSteps = 8;
constexpr size_t kScaledTiles = 4096;

/// They last as long as the process.
ChainInputs inputsOf(const Instruction& form);

}  // namespace gb10::mma
