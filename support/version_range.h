#pragma once

#include <string>
#include <string_view>

namespace gb10 {

/// Whether the text is up to four numbers between dots.
bool isVersion(std::string_view text);

/// Both ends are included, as far as they are spelt out: "580" is every 580.x.y. An empty end is
/// open.
struct VersionRange {
  /// An unknown version lies only in a range that is open at both ends.
  bool contains(std::string_view version) const;

  std::string from;
  std::string to;
};

}  // namespace gb10
