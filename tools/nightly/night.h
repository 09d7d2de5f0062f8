#pragma once

#include <functional>

#include "tools/nightly/history.h"

namespace gb10 {

struct NightOptions {
  Path history;
  uint64_t keep = 30;
  bool accepts = false;
};

/// Does what `gb10-cts run` does, into the folder's report.json and summary.txt. Gives its exit
/// status.
using RunSuite = std::function<int(const Path& folder, bool resumes)>;

struct NightResult {
  Path folder;
  NightStatus status = NightStatus::kIncomplete;
};

/// Finishes the night that was cut short, or runs a new one; compares, records and prints it.
NightResult runNight(const NightOptions& options, const RunSuite& runSuite);

}  // namespace gb10
