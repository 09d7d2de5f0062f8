#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "support/dim3.h"

namespace gb10 {

/// A parameter of a case, or a fact that it recorded.
class Value {
 public:
  using Variant = std::variant<bool, int64_t, double, std::string, Dim3>;

  Value(bool flag) : variant_(flag) {}
  Value(std::integral auto number) : variant_(static_cast<int64_t>(number)) {}
  Value(double number) : variant_(number) {}
  Value(std::string text) : variant_(std::move(text)) {}
  Value(std::string_view text) : variant_(std::string(text)) {}
  Value(const char* text) : variant_(std::string(text)) {}
  Value(Dim3 extent) : variant_(extent) {}

  /// Null if the value has another type.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&variant_);
  }
  const Variant& variant() const { return variant_; }

  /// For people: "true", "32", "8x4".
  std::string text() const;

  bool operator==(const Value&) const = default;

 private:
  Variant variant_;
};

/// Named values, in the order in which they were set. The typed getters throw std::logic_error if
/// the name is missing or has another type.
class Fields {
 public:
  using Entry = std::pair<std::string, Value>;

  Fields() = default;
  Fields(std::initializer_list<Entry> entries) : entries_(entries) {}

  void set(std::string_view name, Value value);
  /// Null if absent.
  const Value* find(std::string_view name) const;
  const Value& at(std::string_view name) const;

  bool flag(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  /// An integer that fits 32 bits, as sizes of launches do.
  unsigned count(std::string_view name) const;
  const std::string& text(std::string_view name) const;
  /// An integer stands for an extent along x.
  Dim3 dim3(std::string_view name) const;
  /// Whether the field exists and has this value.
  bool is(std::string_view name, const Value& value) const;

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool operator==(const Fields&) const = default;

 private:
  std::vector<Entry> entries_;
};

}  // namespace gb10
