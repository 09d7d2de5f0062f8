#pragma once

#include <cstring>

#include "fixtures/conv/conv_reference.h"

namespace gb10 {

inline Bytes tensor(const FloatFormat& format, const std::vector<double>& values) {
  Bytes bytes;
  for (const double value : values) {
    const uint64_t code = encode(format, value);
    for (int shift = 0; shift < format.bits(); shift += 8) bytes.push_back(code >> shift);
  }
  return bytes;
}

inline std::vector<double> valuesOf(const FloatFormat& format, const Bytes& bytes) {
  std::vector<double> values;
  for (size_t start = 0; start < bytes.size(); start += format.bits() / 8) {
    uint64_t code = 0;
    std::memcpy(&code, &bytes[start], format.bits() / 8);
    values.push_back(decode(format, code));
  }
  return values;
}

}  // namespace gb10
