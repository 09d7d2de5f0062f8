#pragma once

#include <string>
#include <vector>

namespace gb10 {

struct Plot {
  struct Point {
    double value = 0;
    /// Shown on hovering.
    std::string label;
    /// Drawn hollow, and left off the line.
    bool isUnreliable = false;
  };

  std::string title;
  std::string unit;
  /// What the points are, from left to right: "48 samples".
  std::string across;
  std::vector<Point> points;
};

/// An HTML figure. Its scale starts at 0, so that noise looks as small as it is.
std::string plotHtml(const Plot& plot);

}  // namespace gb10
