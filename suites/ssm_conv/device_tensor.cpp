#include "suites/ssm_conv/device_tensor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "fixtures/driver/copy.h"

namespace gb10 {
namespace {

constexpr int64_t kSparseFrom = int64_t{1} << 30;
// Beyond so many, one copy of the rows with their padding is cheaper than a copy for each.
constexpr size_t kMostSeparateCopies = 8;

// Both halves of the poison are alike, so it reads the same at every element.
static_assert(kPoison >> 16 == (kPoison & 0xFFFF));

}  // namespace

DeviceTensor::DeviceTensor(Case& test, const RowLayout& layout, unsigned elementBytes,
                           Placement placement)
    : test_(test), layout_(layout), elementBytes_(elementBytes), runs_(layout.runs(elementBytes)) {
  const auto span = static_cast<int64_t>(layout.spanBytes(elementBytes));
  const auto shift = static_cast<int64_t>(layout.shift * elementBytes);
  if (placement == Placement::kSparseIfLarge && span >= kSparseFrom) {
    std::vector<Extent> wanted = layout.wrappedRuns(elementBytes);
    wanted.insert(wanted.end(), runs_.begin(), runs_.end());
    mapSparsely(wanted, 0);
  } else if (placement == Placement::kAfterUnmappedPage && span > 0) {
    mapSparsely({{0, span}}, 0);
  } else if (placement == Placement::kBeforeUnmappedPage && span > 0) {
    mapSparsely({{-span, 0}}, -span);
  } else {
    // An empty tensor still has memory, where a write that should not happen shows.
    const int64_t end = span > 0 ? span : 1024;
    base_ = test.output<uint8_t>(shift + end).address(shift);
    backed_ = {{-shift, end}};
  }
}

void DeviceTensor::mapSparsely(const std::vector<Extent>& wanted, int64_t baseOffset) {
  const Device& device = test_.device();
  if (!SparseMemory::isSupported(device)) test_.unsupported("the device cannot map single pages");
  test_.reserve(totalBytes(coveringPages(wanted, SparseMemory::pageBytes(device))));
  base_ = sparse_.emplace(device, wanted).address(baseOffset);
  for (const Extent& pages : sparse_->mapped()) {
    backed_.push_back({pages.begin - baseOffset, pages.end - baseOffset});
  }
}

size_t DeviceTensor::indexOf(int64_t offset) const {
  size_t before = 0;
  auto extent = backed_.begin();
  for (; offset >= extent->end; ++extent) before += extent->bytes();
  return before + (offset - extent->begin);
}

int64_t DeviceTensor::offsetOf(size_t index) const {
  auto extent = backed_.begin();
  for (; index >= extent->bytes(); ++extent) index -= extent->bytes();
  return extent->begin + static_cast<int64_t>(index);
}

void DeviceTensor::write(ByteView elements) const {
  Bytes reordered;
  if (layout_.isByTime) {
    reordered = layout_.inRowOrder({elements.begin(), elements.end()}, elementBytes_);
    elements = reordered;
  }
  const bool separately = sparse_ || runs_.size() <= kMostSeparateCopies;
  Bytes staged(separately ? 0 : totalBytes(backed_));
  fillWithPoison(staged);
  const uint8_t* next = elements.data();
  for (const Extent& run : runs_) {
    if (separately) {
      copyToDevice(base_ + run.begin, {next, run.bytes()});
    } else {
      std::memcpy(&staged[indexOf(run.begin)], next, run.bytes());
    }
    next += run.bytes();
  }
  if (!separately) copyToDevice(base_ + backed_[0].begin, staged);
}

Bytes DeviceTensor::readBacked() const {
  Bytes backed(totalBytes(backed_));
  for (const Extent& extent : backed_) {
    copyToHost({&backed[indexOf(extent.begin)], extent.bytes()}, base_ + extent.begin);
  }
  return backed;
}

Bytes DeviceTensor::takeElements(Bytes& backed) const {
  if (runs_ == backed_) return layout_.inHostOrder(std::exchange(backed, {}), elementBytes_);
  Bytes elements;
  elements.reserve(totalBytes(runs_));
  for (const Extent& run : runs_) {
    uint8_t* const start = &backed[indexOf(run.begin)];
    elements.insert(elements.end(), start, start + run.bytes());
    fillWithPoison({start, run.bytes()});
  }
  return layout_.inHostOrder(std::move(elements), elementBytes_);
}

void DeviceTensor::offerToSabotage(Bytes& bytes) const {
  if (bytes.empty()) return;
  if (elementBytes_ == 4) {
    test_.offerToSabotage(std::span(reinterpret_cast<uint32_t*>(bytes.data()), bytes.size() / 4));
  } else {
    test_.offerToSabotage(std::span(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2));
  }
}

DeviceTensor::Contents DeviceTensor::read() const {
  Bytes padding = readBacked();
  Contents contents{takeElements(padding)};
  offerToSabotage(contents.elements);
  offerToSabotage(padding);
  if (const std::optional<size_t> change = findOverwritten(padding)) {
    contents.strayWrite = offsetOf(*change / elementBytes_ * elementBytes_) / elementBytes_;
  }
  return contents;
}

bool DeviceTensor::stillHolds(ByteView elements) const {
  Bytes padding = readBacked();
  return std::ranges::equal(takeElements(padding), elements) && !findOverwritten(padding);
}

}  // namespace gb10
