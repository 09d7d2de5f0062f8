#include "support/poison.h"

#include <algorithm>
#include <cstring>

namespace gb10 {
namespace {

constexpr size_t kPeriod = sizeof kPoison;

uint8_t poisonAt(uint64_t address) {
  return static_cast<uint8_t>(kPoison >> (address % kPeriod * 8));
}

}  // namespace

void fillWithPoison(std::span<uint8_t> bytes) {
  size_t index = 0;
  for (; index + kPeriod <= bytes.size(); index += kPeriod)
    std::memcpy(&bytes[index], &kPoison, kPeriod);
  for (; index < bytes.size(); ++index) bytes[index] = poisonAt(index);
}

std::optional<size_t> findOverwritten(ByteView bytes, uint64_t address) {
  // Bytes that repeat their first word are settled at the speed of memcmp.
  if (bytes.size() > kPeriod && std::equal(bytes.begin() + kPeriod, bytes.end(), bytes.begin())) {
    bytes = bytes.first(kPeriod);
  }
  for (size_t index = 0; index < bytes.size(); ++index) {
    if (bytes[index] != poisonAt(address + index)) return index;
  }
  return std::nullopt;
}

bool isPoison(ByteView element) { return element.size() > 1 && !findOverwritten(element); }

}  // namespace gb10
