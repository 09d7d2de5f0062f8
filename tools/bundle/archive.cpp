#include <fmt/core.h>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/bundle/bundle.h"

namespace gb10 {

std::string archiveOf(const Path& folder, bool compressed) {
  const ProcessResult tar =
      runProcess({"tar", compressed ? "-czf" : "-cf", "-", "--format=gnu", "--sort=name",
                  "--owner=0", "--group=0", "--numeric-owner", "--mtime=2026-01-01 00:00Z",
                  "--mode=u=rwX,go=rX", "-C", folder.parent_path(), "--", folder.filename()},
                 {.environment = {{"TAR_OPTIONS", std::nullopt}, {"GZIP", std::nullopt}}});
  if (tar.status.code != 0) {
    throw EnvironmentError(
        fmt::format("GNU tar ended with {}: {}", tar.status.describe(), trimmed(tar.errors)));
  }
  return tar.output;
}

}  // namespace gb10
