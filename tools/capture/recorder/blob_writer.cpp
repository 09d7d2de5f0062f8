#include "tools/capture/recorder/blob_writer.h"

#include <algorithm>

#include <fmt/core.h>

namespace gb10::recording {

uint64_t BlobWriter::roomInBudget() const {
  const uint64_t budget = folder_.options().budgetMebibytes << 20;
  return budget - std::min(budget, tally_.bytes().load());
}

uint64_t BlobWriter::room() const {
  constexpr uint64_t kLeftFree = uint64_t{1} << 30;
  const uint64_t free = std::filesystem::space(folder_.manifest()).available;
  return std::min(roomInBudget(), free - std::min(free, kLeftFree));
}

void BlobWriter::requireRoom(uint64_t bytes) const {
  if (bytes <= room()) return;
  throw NotReplayable(bytes > roomInBudget()
                          ? fmt::format("it is past the budget of {} MiB (--budget)",
                                        folder_.options().budgetMebibytes)
                          : "it would leave less than 1 GiB of the disk free");
}

Blob BlobWriter::put(ByteView contents) const {
  const Blob blob = Blob::of(contents);
  if (has(blob)) return blob;
  requireRoom(blob.bytes);
  tally_.bytes() += blob.bytes;
  folder_.put(blob, contents);
  return blob;
}

}  // namespace gb10::recording
