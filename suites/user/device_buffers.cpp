#include "suites/user/device_buffers.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "fixtures/driver/copy.h"

namespace gb10::probe_file {
namespace {

using Kind = UserArgument::Kind;

constexpr int64_t kGuardBytes = 1024;

}  // namespace

DeviceBuffers::DeviceBuffers(Case& test, const Invocation& invocation)
    : test_(test), invocation_(invocation) {
  for (const UserBuffer& buffer : invocation.buffers) {
    // The device's memory comes first, so that a case over the budget takes none of the host's.
    buffers_.push_back(test.output<uint8_t>(buffer.bytes()));
    if (buffer.fill) fill(buffers_.size() - 1);
  }
}

CUdeviceptr DeviceBuffers::addressOf(size_t buffer) const {
  return placement_ && placement_->buffer == buffer ? pages_->address(extent_.begin)
                                                    : buffers_[buffer].address();
}

void DeviceBuffers::fill(size_t buffer) {
  const UserBuffer& wanted = invocation_.buffers[buffer];
  Bytes bytes = wanted.fill ? wanted.bytesOf(wanted.fill) : Bytes(wanted.bytes());
  if (!wanted.fill) fillWithPoison(bytes);
  copyToDevice(addressOf(buffer), bytes);
}

void DeviceBuffers::place(const Placement& placement) {
  const Device& device = test_.device();
  if (!SparseMemory::isSupported(device)) test_.unsupported("The device cannot map single pages.");
  const auto bytes = static_cast<int64_t>(invocation_.buffers[placement.buffer].bytes());
  const int64_t gap = placement.gapBytes;
  extent_ = placement.endsAtEdge ? Extent{-gap - bytes, -gap} : Extent{0, bytes};
  const uint64_t needed = totalBytes(coveringPages({extent_}, SparseMemory::pageBytes(device)));
  if (needed > reservedForPages_) test_.reserve(needed - std::exchange(reservedForPages_, needed));
  pages_.emplace(device, std::vector{extent_});
  placement_ = placement;
  for (size_t index = 0; index < buffers_.size(); ++index) {
    const bool isAsFilled = invocation_.buffers[index].check == UserBuffer::Check::kUnchanged;
    if (!isAsFilled || index == placement.buffer) fill(index);
  }
}

void DeviceBuffers::reset() {
  for (size_t index = 0; index < buffers_.size(); ++index) {
    buffers_[index].memory->poison();
    if (invocation_.buffers[index].fill) fill(index);
  }
  if (placement_) place(*placement_);
}

std::vector<Argument> DeviceBuffers::argumentsOf(const KernelCall& call) {
  const auto contentsOf = [&](const Parameter::Slot& slot) -> Argument {
    if (slot.kind == Kind::kAddress) return addressOf(slot.index) + slot.offsetBytes;
    const TensorMap& wanted = invocation_.maps[slot.index];
    const Argument map = test_.tensorMap(wanted.request(addressOf(wanted.buffer)));
    return slot.kind == Kind::kTensorMap ? map : test_.input(map.bytes);
  };
  std::vector<Argument> arguments;
  for (const Parameter& parameter : call.parameters) {
    Bytes bytes = parameter.bytes;
    for (const Parameter::Slot& slot : parameter.slots) {
      const Bytes contents = contentsOf(slot).bytes;
      std::memcpy(&bytes[slot.at], contents.data(), contents.size());
    }
    arguments.emplace_back(std::move(bytes));
  }
  return arguments;
}

Bytes DeviceBuffers::read(size_t buffer) const {
  if (!placement_ || placement_->buffer != buffer) return test_.peek(buffers_[buffer]);
  Bytes bytes(extent_.bytes());
  copyToHost(bytes, addressOf(buffer));
  return bytes;
}

std::string DeviceBuffers::damage() const {
  for (const Buffer<uint8_t>& buffer : buffers_) {
    if (const std::string found = buffer.memory->guardDamage(); !found.empty())
      return "a guard band is damaged: " + found;
  }
  if (!placement_) return {};
  const Extent mapped = pages_->mapped().front();
  for (const Extent band :
       {Extent{std::max(extent_.begin - kGuardBytes, mapped.begin), extent_.begin},
        Extent{extent_.end, std::min(extent_.end + kGuardBytes, mapped.end)}}) {
    if (band.bytes() == 0) continue;
    Bytes bytes(band.bytes());
    copyToHost(bytes, pages_->address(band.begin));
    if (const auto index = findOverwritten(bytes, pages_->address(band.begin))) {
      return fmt::format("its byte {} was overwritten, and it has {}",
                         band.begin + static_cast<int64_t>(*index) - extent_.begin,
                         extent_.bytes());
    }
  }
  return {};
}

}  // namespace gb10::probe_file
