// A running checksum, for kernels and the host alike.
#pragma once

namespace gb10 {

/// Any one wrong `bits` changes the result. Unlike in a sum, the same error in many does not
/// cancel.
#ifdef __CUDACC__
__device__
#endif
    inline unsigned
    fold(unsigned signature, unsigned bits) {
  const unsigned mixed = (signature ^ bits) * 0x9E3779B1U;
  return mixed << 13 | mixed >> 19;
}

}  // namespace gb10
