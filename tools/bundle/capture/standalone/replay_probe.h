// What the repro.cpp of a probe file's case needs besides replay_user.h: its buffers and their
// checks.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "replay_user.h"

namespace replay {

struct Type {
  size_t bytes;
  /// Both zero for an integer.
  int exponentBits = 0;
  int fractionBits = 0;

  double valueOf(uint64_t code) const {
    const uint64_t mostFraction = (1ULL << fractionBits) - 1;
    const int mostExponent = (1 << exponentBits) - 1;
    const uint64_t fraction = code & mostFraction;
    const int exponent = static_cast<int>(code >> fractionBits) & mostExponent;
    const double sign = (code >> (exponentBits + fractionBits)) != 0 ? -1 : 1;
    // e4m3 has no infinity, and one NaN.
    if (exponent == mostExponent && (exponentBits != 4 || fraction == mostFraction))
      return fraction == 0 ? sign * INFINITY : NAN;
    return sign * std::ldexp(static_cast<double>(fraction + (exponent > 0 ? mostFraction + 1 : 0)),
                             std::max(exponent, 1) - mostExponent / 2 - fractionBits);
  }
};

inline const std::map<std::string, Type> kTypes = {
    {"u8", {1}},         {"s8", {1}},         {"u16", {2}},        {"s16", {2}},
    {"u32", {4}},        {"s32", {4}},        {"u64", {8}},        {"s64", {8}},
    {"e4m3", {1, 4, 3}}, {"e5m2", {1, 5, 2}}, {"f16", {2, 5, 10}}, {"bf16", {2, 8, 7}},
    {"f32", {4, 8, 23}}, {"f64", {8, 11, 52}}};

constexpr const char kFromReference[] = "the reference kernel";
constexpr const char kFinite[] = "any finite values";

struct Buffer {
  const char* name;
  Type type;
  size_t count;
  /// A file, or null for poison.
  const char* fill;
  /// A file, kFromReference, kFinite, or null where anything will do.
  const char* expected;
  /// A float may be off by absolute + relative * |expected|.
  double absolute;
  double relative;
};

/// One buffer ends `gap` bytes before an unmapped page, or else starts just after one.
struct AtEdge {
  size_t buffer;
  bool endsThere;
  size_t gap;
  unsigned alignment;
};

inline std::optional<AtEdge> atEdge;

inline Data poison(size_t size) {
  Data data;
  for (size_t i = 0; i < size; ++i) data.bytes += char(kPoison >> (i % 4 * 8));
  return data;
}

/// Each buffer has pages of its own, between unmapped ones, and lies in their middle or at an end.
class Buffers {
 public:
  explicit Buffers(std::vector<Buffer> buffers) {
    alarm(0);
    CUmemAllocationProp memory{};
    memory.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    memory.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    setUp(cuCtxGetDevice(&memory.location.id));
    size_t page = 0;
    setUp(cuMemGetAllocationGranularity(&page, &memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    const CUmemAccessDesc access{memory.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    for (const Buffer& buffer : buffers) {
      Held& held = held_.emplace_back(Held{buffer, buffer.count * buffer.type.bytes});
      if (buffer.expected != nullptr && buffer.expected != kFromReference &&
          buffer.expected != kFinite)
        held.expected = file(buffer.expected);
      held.mappedBytes = (held.bytes / page + 3) * page;
      CUmemGenericAllocationHandle handle = 0;
      setUp(cuMemAddressReserve(&held.pages, held.mappedBytes + 2 * page, page, 0, 0));
      held.pages += page;
      setUp(cuMemCreate(&handle, held.mappedBytes, &memory, 0));
      setUp(cuMemMap(held.pages, held.mappedBytes, 0, handle, 0));
      setUp(cuMemSetAccess(held.pages, held.mappedBytes, &access, 1));
      held.usualOffset = page;
    }
  }

  CUdeviceptr address(size_t index) const {
    const Held& held = held_.at(index);
    if (!atEdge || atEdge->buffer != index) return held.pages + held.usualOffset;
    return held.pages + (atEdge->endsThere ? held.mappedBytes - atEdge->gap - held.bytes : 0);
  }

  void fill(std::optional<AtEdge> edge = {}) {
    alarm(0);
    atEdge = edge;
    excuseForFault =
        edge && edge->alignment < 256 ? "the kernel seems to need that buffer better aligned" : "";
    if (edge) {
      std::printf("With %s %s an unmapped page:\n", held_.at(edge->buffer).buffer.name,
                  edge->endsThere ? "ending at" : "starting just after");
    }
    for (size_t index = 0; index < held_.size(); ++index) {
      setUp(cuMemsetD32(held_[index].pages, kPoison, held_[index].mappedBytes / 4));
      const Data start = startOf(held_[index]);
      setUp(cuMemcpyHtoD(address(index), start.bytes.data(), start.bytes.size()));
    }
  }

  void keepAsExpected() {
    bool showsSomething = false;
    for (size_t index = 0; index < held_.size(); ++index) {
      Held& held = held_[index];
      if (held.buffer.expected == kFromReference)
        held.expected = download(address(index), held.bytes);
      if (held.buffer.expected != nullptr)
        showsSomething |= held.expected.bytes != startOf(held).bytes;
    }
    if (!showsSomething) finish(kNotAsExpected, "the reference kernel changed nothing");
  }

  void check() const {
    constexpr size_t kGuardBytes = 1024;
    alarm(0);
    for (size_t index = 0; index < held_.size(); ++index) {
      const Held& held = held_[index];
      const CUdeviceptr start = address(index);
      const CUdeviceptr end = start + held.bytes;
      if (held.buffer.expected == kFinite) {
        requireFinite(held.buffer, download(start, held.bytes));
      } else if (held.buffer.expected != nullptr) {
        compare(held, download(start, held.bytes));
      }
      const size_t before = std::min<size_t>(kGuardBytes, start - held.pages);
      const size_t after = std::min<size_t>(kGuardBytes, held.pages + held.mappedBytes - end);
      if (before > 0) expectUntouched(start - before, before, kPoison);
      if (after > 0) expectUntouched(end, after, kPoison);
    }
    if (sawWrongOutput) finish(kNotAsExpected, "wrong output");
  }

 private:
  struct Held {
    Buffer buffer;
    size_t bytes;
    Data expected = {};
    CUdeviceptr pages = 0;
    size_t mappedBytes = 0;
    size_t usualOffset = 0;
  };

  static Data startOf(const Held& held) {
    return held.buffer.fill != nullptr ? file(held.buffer.fill) : poison(held.bytes);
  }

  static bool isCloseEnough(const Buffer& buffer, uint64_t found, uint64_t wanted) {
    const size_t bytes = buffer.type.bytes;
    const uint64_t poisoned = (kPoison * 0x100000001ULL) >> (64 - 8 * bytes);
    if (buffer.type.exponentBits == 0 || (bytes > 1 && (found == poisoned || wanted == poisoned)))
      return false;
    const double actual = buffer.type.valueOf(found);
    const double expected = buffer.type.valueOf(wanted);
    if (std::isnan(expected)) return std::isnan(actual);
    if (std::isinf(expected)) return actual == expected;
    return std::abs(actual - expected) <= buffer.absolute + buffer.relative * std::abs(expected);
  }

  static void requireFinite(const Buffer& buffer, const Data& output) {
    size_t wrong = 0;
    for (size_t at = 0; at < output.bytes.size(); at += buffer.type.bytes) {
      uint64_t code = 0;
      std::memcpy(&code, &output.bytes[at], buffer.type.bytes);
      wrong += std::isfinite(buffer.type.valueOf(code)) ? 0 : 1;
    }
    std::printf("%s: %zu of %zu are not finite\n", buffer.name, wrong, buffer.count);
    if (wrong > 0 || output.bytes == poison(output.bytes.size()).bytes) sawWrongOutput = true;
  }

  static void compare(const Held& held, const Data& output) {
    const Buffer& buffer = held.buffer;
    if (held.expected.bytes.size() != held.bytes)
      finish(kCannotRun, "a data file has the wrong size");
    size_t wrong = 0;
    for (size_t index = 0; index < buffer.count; ++index) {
      unsigned long long found = 0;
      unsigned long long wanted = 0;
      std::memcpy(&found, &output.bytes[index * buffer.type.bytes], buffer.type.bytes);
      std::memcpy(&wanted, &held.expected.bytes[index * buffer.type.bytes], buffer.type.bytes);
      if (found == wanted || isCloseEnough(buffer, found, wanted) || wrong++ > 0) continue;
      std::printf("%s: element %zu is %#llx, not %#llx", buffer.name, index, found, wanted);
      if (buffer.type.exponentBits > 0)
        std::printf(" (%.9g, not %.9g)", buffer.type.valueOf(found), buffer.type.valueOf(wanted));
      std::printf("\n");
    }
    std::printf("%s: %zu of %zu differ\n", buffer.name, wrong, buffer.count);
    if (wrong > 0) sawWrongOutput = true;
  }

  std::vector<Held> held_;
};

}  // namespace replay
