#pragma once

#include <stdexcept>

#include "fixtures/recording/tally.h"

namespace gb10::recording {

/// Why a launch is listed and not replayed.
struct NotReplayable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Stores blobs, each once, within the capture's budget.
class BlobWriter {
 public:
  explicit BlobWriter(const Folder& folder) : folder_(folder), tally_(folder) {}

  /// What may still be stored. It leaves a gibibyte of the disk free.
  uint64_t room() const;
  /// Throws NotReplayable unless there is room for so many more.
  void requireRoom(uint64_t bytes) const;
  bool has(Blob blob) const { return folder_.has(blob); }
  Blob put(ByteView contents) const;

 private:
  uint64_t roomInBudget() const;

  const Folder& folder_;
  Tally tally_;
};

}  // namespace gb10::recording
