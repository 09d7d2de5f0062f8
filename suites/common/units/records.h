#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace gb10::units {

/// The width of each operand or result: 1 for a predicate, or 16 to 128. Each takes whole words.
using Widths = std::vector<int>;

unsigned wordsOf(int bits);
unsigned wordsOf(const Widths& widths);

/// The operands or the results of many sets, as the kernels lay them out.
class Records {
 public:
  using Bits = __uint128_t;

  /// All zero. One set is `stride` words from the next.
  Records(Widths widths, size_t sets, size_t stride);

  size_t sets() const { return sets_; }
  size_t fields() const { return widths_.size(); }
  int width(size_t field) const { return widths_[field]; }

  Bits get(size_t set, size_t field) const;
  /// Leaves alone what the field's words hold beyond its width.
  void put(size_t set, size_t field, Bits value);
  std::span<uint32_t> wordsOfSet(size_t set) { return {&words[set * stride_], stride_}; }

  /// In hexadecimal, with all the bits of its words.
  std::string text(size_t set, size_t field) const;
  /// Every field of the set, or the first of very many.
  std::string text(size_t set) const;

  /// An exercise may put more after the sets.
  std::vector<uint32_t> words;

 private:
  Bits wholeField(size_t set, size_t field) const;

  Widths widths_;
  std::vector<size_t> offsets_;
  size_t sets_;
  size_t stride_;
};

}  // namespace gb10::units
