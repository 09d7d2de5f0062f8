#pragma once

#include <compare>

namespace gb10 {

/// A member that an aggregate's initialiser may not leave out.
template <class T>
class Required {
 public:
  constexpr Required(T value) : value_(value) {}
  constexpr operator T() const { return value_; }

  auto operator<=>(const Required&) const = default;
  bool operator==(const Required&) const = default;
  bool operator==(T other) const { return value_ == other; }

 private:
  T value_;
};

}  // namespace gb10
