#include "suites/common/units/records.h"

#include <algorithm>

#include <fmt/format.h>

namespace gb10::units {
namespace {

Records::Bits maskOf(int bits) { return ~Records::Bits{0} >> (128 - bits); }

}  // namespace

unsigned wordsOf(int bits) { return (bits + 31) / 32; }

unsigned wordsOf(const Widths& widths) {
  unsigned words = 0;
  for (const int bits : widths) words += wordsOf(bits);
  return words;
}

Records::Records(Widths widths, size_t sets, size_t stride)
    : words(sets * stride), widths_(std::move(widths)), sets_(sets), stride_(stride) {
  size_t offset = 0;
  for (const int bits : widths_) {
    offsets_.push_back(offset);
    offset += wordsOf(bits);
  }
}

Records::Bits Records::wholeField(size_t set, size_t field) const {
  Bits value = 0;
  for (size_t word = wordsOf(widths_[field]); word-- > 0;)
    value = value << 32 | words[set * stride_ + offsets_[field] + word];
  return value;
}

Records::Bits Records::get(size_t set, size_t field) const {
  return wholeField(set, field) & maskOf(widths_[field]);
}

void Records::put(size_t set, size_t field, Bits value) {
  const Bits mask = maskOf(widths_[field]);
  value = (wholeField(set, field) & ~mask) | (value & mask);
  for (size_t word = 0; word < wordsOf(widths_[field]); ++word, value >>= 32)
    words[set * stride_ + offsets_[field] + word] = static_cast<uint32_t>(value);
}

std::string Records::text(size_t set, size_t field) const {
  return fmt::format("0x{:0{}x}", wholeField(set, field), (widths_[field] + 3) / 4);
}

std::string Records::text(size_t set) const {
  constexpr size_t kMostShown = 24;
  std::string list;
  for (size_t field = 0; field < std::min(fields(), kMostShown); ++field)
    list += (field > 0 ? ", " : "") + text(set, field);
  return fields() > kMostShown ? fmt::format("{} and {} more", list, fields() - kMostShown) : list;
}

}  // namespace gb10::units
