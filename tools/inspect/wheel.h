#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "support/files.h"

namespace gb10 {

bool looksLikeZip(ByteView bytes);

/// A zip file, such as a Python wheel. One thread may use it. Throws InputError.
class Wheel {
 public:
  /// docs/inspect.md states these.
  static constexpr uint64_t kMostMembers = 1'000'000;
  static constexpr uint64_t kMostMemberBytes = uint64_t{8} << 30;
  static constexpr uint64_t kMostRatio = 200;

  struct Member {
    std::string name;
    uint64_t bytes = 0;
    uint64_t directoryOffset = 0;
    uint64_t number = 0;
  };

  explicit Wheel(const Path& file);

  std::vector<Member> members();
  /// Null if `isWanted` does not care for its first bytes. No member's name reaches the disk.
  std::shared_ptr<const MappedFile> unpack(const Member& member,
                                           const std::function<bool(ByteView)>& isWanted);

 private:
  std::unique_ptr<void, int (*)(void*)> zip_;
  uint64_t packedBytes_;
};

}  // namespace gb10
