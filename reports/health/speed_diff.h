#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// How the figures of two runs on one product differ, beyond their noise. A line for each.
struct SpeedDiff {
  std::vector<std::string> slower;
  std::vector<std::string> faster;
  /// Why a fall could have gone unseen, or empty.
  std::string whyNotCompared;
};

double noiseOf(const Health& health, const std::string& figure);

/// `noiseShare` is the part of each figure's noise that counts: a median of many runs has less.
SpeedDiff diffSpeeds(const Health& before, const Health& after, double noiseShare = 1);

}  // namespace gb10
