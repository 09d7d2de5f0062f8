#include <algorithm>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include "support/error.h"
#include "support/file_search.h"
#include "support/text.h"
#include "tools/fleet/fleet.h"
#include "tools/nightly/history.h"

namespace gb10::fleet {
namespace {

namespace fs = std::filesystem;

/// `fleet --help` states these two.
constexpr size_t kMostInputs = 2000;
/// Deep enough for lab/spark-1/nightly.
constexpr int kDepth = 2;

/// The names in a folder, with spark-9 before spark-10.
std::vector<Path> entriesOf(const Path& folder) {
  std::vector<Path> entries = findFiles(folder, "*");
  std::ranges::sort(entries, [](const Path& one, const Path& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
  });
  return entries;
}

bool isHistory(const Path& folder) try {
  return HistoryView(folder).exists();
} catch (const fs::filesystem_error&) {
  // Reading it will name the cause.
  return true;
}

bool holdsNoFile(const Path& folder, int depth) {
  return std::ranges::all_of(entriesOf(folder), [&](const Path& entry) {
    std::error_code dangling;
    return depth > 0 && is_directory(entry, dangling) && holdsNoFile(entry, depth - 1);
  });
}

/// The reports and histories in a folder, or in the folders inside it, down to `depth`.
std::vector<Path> inputsUnder(const Path& folder, int depth) {
  if (isHistory(folder)) return {folder};
  std::vector<Path> inputs;
  std::vector<Path> emptyFolders;
  bool hasFoldersOfMachines = false;
  for (const Path& entry : entriesOf(folder)) {
    std::error_code dangling;
    if (!is_directory(entry, dangling)) {
      if (matchesFilter("*.json:*.json.gz", lowerCase(entry.native()))) inputs.push_back(entry);
    } else if (depth > 0) {
      const std::vector<Path> inside = inputsUnder(entry, depth - 1);
      inputs.insert(inputs.end(), inside.begin(), inside.end());
      if (!inside.empty()) {
        hasFoldersOfMachines = true;
      } else if (depth == kDepth && holdsNoFile(entry, depth - 1)) {
        emptyFolders.push_back(entry);
      }
    }
  }
  // An empty one may be a machine whose copy or mount failed, which must not drop out unseen.
  if (hasFoldersOfMachines) inputs.insert(inputs.end(), emptyFolders.begin(), emptyFolders.end());
  return inputs;
}

}  // namespace

std::vector<std::string> inputsIn(const std::vector<std::string>& paths) {
  std::vector<std::string> inputs;
  std::set<Path> seen;
  for (const std::string& path : paths) {
    std::error_code absent;
    std::vector<Path> found;
    if (fs::is_directory(path, absent)) found = inputsUnder(path, kDepth);
    if (found.empty()) found = {path};
    for (const Path& input : found) {
      const Path real = fs::canonical(input, absent);
      if (seen.insert(absent ? input : real).second) inputs.push_back(input);
    }
  }
  if (inputs.size() > kMostInputs) {
    throw InputError(fmt::format("there are {} reports and histories, past the limit of {}",
                                 inputs.size(), kMostInputs));
  }
  return inputs;
}

}  // namespace gb10::fleet
