#include "support/version_range.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/VersionTuple.h>

#include "support/text.h"

namespace gb10 {
namespace {

std::optional<llvm::VersionTuple> parsed(std::string_view text) {
  llvm::VersionTuple version;
  if (version.tryParse({text.data(), text.size()})) return std::nullopt;
  return version;
}

/// The version with no more parts than `pattern` has.
std::string cutLike(std::string_view version, std::string_view pattern) {
  std::vector<std::string> parts = split(version, '.');
  parts.resize(std::min(parts.size(), split(pattern, '.').size()));
  return join(parts, ".");
}

}  // namespace

bool isVersion(std::string_view text) { return parsed(text).has_value(); }

bool VersionRange::contains(std::string_view version) const {
  if (!isVersion(version)) return from.empty() && to.empty();
  return (from.empty() || parsed(version) >= parsed(from)) &&
         (to.empty() || parsed(cutLike(version, to)) <= parsed(to));
}

}  // namespace gb10
