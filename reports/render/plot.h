#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gb10 {

/// Up to so many points have room for a tick each.
constexpr size_t kMostTicks = 16;

struct Plot {
  struct Point {
    double value = 0;
    /// Shown on hovering.
    std::string label;
    /// Drawn hollow, and left off the line.
    bool isUnreliable = false;
    /// Drawn in the colour of a warning.
    bool isOdd = false;
    /// A few letters that stand below it.
    std::string tick;
  };

  /// The values below a limit, which are shaded.
  struct Zone {
    double below = 0;
    /// Its class in page/page.css.
    std::string style;
    /// Its entry in the key: "low under 200".
    std::string label;
  };

  std::string title;
  std::string unit;
  /// What the points are, from left to right: "48 samples".
  std::string across;
  std::vector<Point> points;
  /// The points follow one another, and so are joined by a line.
  bool isSeries = true;
  /// What they are judged against, drawn as a dashed line.
  std::optional<double> limit;
  /// The highest first.
  std::vector<Zone> zones;
  /// Stands before the key of the zones.
  std::string note;
};

/// An HTML figure. Its scale starts at 0, so that noise looks as small as it is.
std::string plotHtml(const Plot& plot);

}  // namespace gb10
