#pragma once

#include "reports/settings.h"
#include "support/bytes.h"

namespace gb10 {

/// A case stays in its shard when others are added.
inline bool isInShard(const RunSettings& settings, std::string_view caseId) {
  return stableHash(caseId) % settings.shardCount == settings.shardIndex - 1;
}

}  // namespace gb10
