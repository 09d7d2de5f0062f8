#include "suites/user/replay/replay_memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "fixtures/driver/copy.h"
#include "suites/user/blame/rounding.h"

namespace gb10::replay {
namespace {

using recording::Blob;
using recording::kChunkBytes;
using recording::kWordBytes;
using recording::Region;
using recording::wordAt;

/// Allocations that lie further apart are moved apart, to keep the reserved addresses few.
constexpr uint64_t kWidestGap = uint64_t{64} << 30;
/// A number of 32 bits and the stale padding after it can look like an address. It survives a move
/// by a multiple of this.
constexpr int64_t kStepOfMoves = int64_t{1} << 32;
constexpr int64_t kBandBytes = 1024;

Bytes download(CUdeviceptr address, size_t bytes) {
  Bytes found(bytes);
  copyToHost(found, address);
  return found;
}

}  // namespace

ReplayMemory::ReplayMemory(Case& test, const recording::Folder& folder,
                           const recording::Launch& launch, uint32_t slackWord)
    : test_(test),
      folder_(folder),
      launch_(launch),
      slackWord_(slackWord),
      addresses_(launch.regions.size()) {
  if (!SparseMemory::isSupported(test.device()))
    test.unsupported("The device cannot map single pages.");
  const std::vector<Region>& regions = launch.regions;
  for (size_t first = 0, end = 1; end <= regions.size(); ++end) {
    if (end == regions.size() || regions[end].address - regions[end - 1].end() > kWidestGap)
      mapNeighbours(std::exchange(first, end), end);
  }
}

void ReplayMemory::mapNeighbours(size_t first, size_t end) {
  std::vector<Extent> extents;
  for (const Region& region : std::span(launch_.regions).subspan(first, end - first)) {
    if (region.variable.empty())
      extents.push_back({static_cast<int64_t>(region.address), static_cast<int64_t>(region.end())});
  }
  if (extents.empty()) return;
  test_.reserve(totalBytes(coveringPages(extents, SparseMemory::pageBytes(test_.device()))));
  const SparseMemory& pages = pages_.emplace_back(test_.device(), extents, kStepOfMoves);
  for (size_t index = first; index < end; ++index)
    addresses_[index] = pages.address(static_cast<int64_t>(launch_.regions[index].address));
  auto next = extents.begin();
  for (const Extent& mapped : pages.mapped()) {
    if (slackWord_ != kPoison)
      GB10_CUDA(cuMemsetD32, pages.address(mapped.begin), slackWord_, mapped.bytes() / 4);
    for (int64_t from = mapped.begin; from < mapped.end;) {
      const bool isLast = next == extents.end() || next->begin >= mapped.end;
      const int64_t to = isLast ? mapped.end : next->begin;
      if (const int64_t bytes = std::min(kBandBytes, to - from); bytes > 0)
        bands_.insert(bands_.end(),
                      {{pages.address(from), bytes}, {pages.address(to - bytes), bytes}});
      from = isLast ? mapped.end : (next++)->end;
    }
  }
}

std::optional<size_t> ReplayMemory::regionAt(CUdeviceptr address) const {
  const std::vector<Region>& regions = launch_.regions;
  const auto above = std::ranges::upper_bound(regions, address, {}, &Region::address);
  if (above == regions.begin() || address > std::prev(above)->end()) return std::nullopt;
  return above - regions.begin() - 1;
}

Bytes ReplayMemory::movedHere(Bytes recorded) const {
  if (launch_.regions.empty()) return recorded;
  const CUdeviceptr lowest = launch_.regions.front().address;
  const uint64_t span = launch_.regions.back().end() - lowest;
  for (size_t at = 0; at + kWordBytes <= recorded.size(); at += kWordBytes) {
    CUdeviceptr word = wordAt(recorded, at);
    const std::optional<size_t> index = word - lowest <= span ? regionAt(word) : std::nullopt;
    if (!index) continue;
    word += addresses_[*index] - launch_.regions[*index].address;
    std::memcpy(&recorded[at], &word, kWordBytes);
  }
  return recorded;
}

void ReplayMemory::moveBack(Bytes& found, ByteView recorded) const {
  const Bytes expected = movedHere({recorded.begin(), recorded.end()});
  for (size_t at = 0; at + kWordBytes <= found.size(); at += kWordBytes) {
    if (wordAt(found, at) == wordAt(expected, at))
      std::memcpy(&found[at], &recorded[at], kWordBytes);
  }
}

std::vector<Argument> ReplayMemory::prepare(const Function& kernel) {
  const std::vector<Region>& regions = launch_.regions;
  for (size_t index = 0; index < regions.size(); ++index) {
    if (regions[index].variable.empty()) continue;
    CUmodule module = nullptr;
    size_t bytes = 0;
    GB10_CUDA(cuFuncGetModule, &module, kernel.handle());
    const CUresult result = GB10_CUDA_TRY(cuModuleGetGlobal, &addresses_[index], &bytes, module,
                                          regions[index].variable.c_str());
    // A build of one kernel drops the variables of the others.
    if (result == CUDA_ERROR_NOT_FOUND) {
      addresses_[index] = 0;
    } else if (result != CUDA_SUCCESS || bytes != regions[index].bytes) {
      throw DriverError("cuModuleGetGlobal", result, "for the variable " + regions[index].variable);
    }
  }
  for (size_t index = 0; index < regions.size(); ++index) {
    const Region& region = regions[index];
    for (size_t chunk = 0; addresses_[index] != 0 && chunk < region.before.size(); ++chunk) {
      if (untouched_.contains(region.address + chunk * kChunkBytes)) continue;
      const Bytes bytes = movedHere(folder_.get(region.before[chunk]));
      copyToDevice(addresses_[index] + chunk * kChunkBytes, bytes);
    }
  }
  untouched_.clear();
  std::vector<Argument> arguments;
  for (const Bytes& parameter : launch_.parameters) arguments.emplace_back(movedHere(parameter));
  return arguments;
}

blame::Answer ReplayMemory::collect() {
  blame::Answer answer;
  bool hasOffered = false;
  for (size_t index = 0; index < launch_.regions.size(); ++index) {
    const Region& region = launch_.regions[index];
    for (size_t chunk = 0; addresses_[index] != 0 && chunk < region.after.size(); ++chunk) {
      const CUdeviceptr recordedAt = region.address + chunk * kChunkBytes;
      Bytes found = download(addresses_[index] + chunk * kChunkBytes, region.after[chunk].bytes);
      if (!std::exchange(hasOffered, true)) test_.offerToSabotage(std::span(found));
      const Blob blob = Blob::of(found);
      // Another build of the kernel has variables of its own.
      if (blob == region.before[chunk] && region.variable.empty()) untouched_.insert(recordedAt);
      if (blob == region.after[chunk]) continue;
      const Bytes recorded = folder_.get(region.after[chunk]);
      moveBack(found, recorded);
      if (found != recorded) answer.pieces[recordedAt] = std::move(found);
    }
  }
  answer.isRight = answer.pieces.empty();
  return answer;
}

Bytes ReplayMemory::pieceOf(const blame::Answer& answer, CUdeviceptr address) const {
  if (const auto own = answer.pieces.find(address); own != answer.pieces.end()) return own->second;
  const Region& region = launch_.regions[regionAt(address).value()];
  return folder_.get(region.after[(address - region.address) / kChunkBytes]);
}

bool ReplayMemory::differByRounding(const blame::Answer& first, const blame::Answer& second) const {
  const auto isRounding = [&](const auto& piece) {
    return blame::couldBeRounding(pieceOf(first, piece.first), pieceOf(second, piece.first));
  };
  return std::ranges::all_of(first.pieces, isRounding) &&
         std::ranges::all_of(second.pieces, isRounding);
}

bool ReplayMemory::isSlackDamaged() const {
  return std::ranges::any_of(bands_, [&](const auto& band) {
    const Bytes bytes = download(band.first, band.second);
    for (size_t at = 0; at < bytes.size(); ++at) {
      if (bytes[at] != static_cast<uint8_t>(slackWord_ >> ((band.first + at) % 4 * 8))) return true;
    }
    return false;
  });
}

std::string ReplayMemory::describe(const blame::Answer& answer) const {
  uint64_t count = 0;
  CUdeviceptr first = 0;
  for (const auto& [address, found] : answer.pieces) {
    const Bytes recorded = pieceOf({}, address);
    for (size_t at = 0; at < found.size(); ++at) {
      if (found[at] != recorded[at] && count++ == 0) first = address + at;
    }
  }
  const Region& region = launch_.regions[regionAt(first).value()];
  std::string place = region.variable.empty() ? "in memory that no parameter points to"
                                              : "in the variable " + region.variable;
  CUdeviceptr nearest = region.address;
  for (size_t index = 0; index < launch_.parameters.size(); ++index) {
    const Bytes& parameter = launch_.parameters[index];
    for (size_t at = 0; at + kWordBytes <= parameter.size(); at += kWordBytes) {
      if (const CUdeviceptr word = wordAt(parameter, at); word >= nearest && word <= first) {
        nearest = word;
        place = fmt::format("{} bytes after an address in parameter {}", first - word, index);
      }
    }
  }
  return fmt::format("{} of its bytes differ from the recording. The first is {}", count, place);
}

}  // namespace gb10::replay
