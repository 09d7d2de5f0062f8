#include "suites/user/blame/rounding.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <vector>

#include "fixtures/reference/float_format.h"

namespace gb10::blame {
namespace {

/// Tensors start at multiples of it, so such a stretch has one type.
constexpr size_t kStretchBytes = 512;

struct Allowance {
  FloatFormat format;
  double share;
};

/// A few steps of the short types, and for the others what a sum of millions of terms may lose.
constexpr std::array kAllowances = {Allowance{kF32, 0x1p-11}, Allowance{kBf16, 0x1p-6},
                                    Allowance{kF16, 0x1p-9}, Allowance{kF64, 0x1p-38}};

template <class T>
T medianOf(std::vector<T> values) {
  if (values.empty()) return {};
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The low half of a wide float is noise. If it has an exponent like its neighbours', it is a
/// number too, and reading the pair as one float of `size` bytes would hide any error in it.
bool looksLikePairs(ByteView bytes, size_t size) {
  std::vector<int> exponents;
  for (size_t at = size / 2 - 1; at < bytes.size(); at += size) {
    if (const int top = bytes[at] & 0x7f; top != 0) exponents.push_back(top);
  }
  const int usual = medianOf(exponents);
  const auto near =
      std::ranges::count_if(exponents, [&](int top) { return std::abs(top - usual) <= 16; });
  return exponents.size() >= 16 && 4 * near >= 3 * std::ssize(exponents);
}

bool isWithin(const Allowance& allowance, ByteView first, ByteView second) {
  const FloatFormat& format = allowance.format;
  const size_t size = format.bits() / 8;
  if (first.size() % size != 0 || (size > 2 && looksLikePairs(first, size))) return false;
  const auto valueAt = [&](ByteView bytes, size_t at) {
    uint64_t code = 0;
    std::memcpy(&code, &bytes[at], size);
    return decode(format, code);
  };
  std::vector<double> magnitudes;
  for (size_t at = 0; at < first.size(); at += size) {
    if (const double value = valueAt(first, at); std::isfinite(value) && value != 0)
      magnitudes.push_back(std::abs(value));
  }
  const double usual = medianOf(magnitudes);
  // Small integers read as subnormals.
  const bool hasNumbers = usual >= std::ldexp(1, format.minExponent());
  for (size_t at = 0; at < first.size(); at += size) {
    const double one = valueAt(first, at);
    const double other = valueAt(second, at);
    if (one == other || (std::isnan(one) && std::isnan(other))) continue;
    const double scale = std::max(usual, std::min(std::abs(one), std::abs(other)));
    if (!hasNumbers || !std::isfinite(one - other) ||
        std::abs(one - other) > allowance.share * scale)
      return false;
  }
  return true;
}

}  // namespace

bool couldBeRounding(ByteView first, ByteView second) {
  if (first.size() != second.size()) return false;
  for (size_t at = 0; at < first.size(); at += kStretchBytes) {
    const size_t size = std::min(kStretchBytes, first.size() - at);
    const ByteView one = first.subspan(at, size);
    const ByteView other = second.subspan(at, size);
    if (!std::ranges::equal(one, other) &&
        std::ranges::none_of(kAllowances,
                             [&](const Allowance& each) { return isWithin(each, one, other); }))
      return false;
  }
  return true;
}

}  // namespace gb10::blame
