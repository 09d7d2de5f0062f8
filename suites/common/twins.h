// A twin is a case's own work without one piece of its ordering. It may go wrong, and unless it
// does, the case cannot have shown that the piece works.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fixtures/probe/case.h"

namespace gb10 {

constexpr const char* kTwinsStandForOmission =
    "What nothing orders may still happen in order, so each run tries that and counts instead.";

struct Twin {
  /// Were they independent, a like run would have none once in e^12 times.
  static constexpr uint64_t kEnoughSightings = 12;

  bool isProvoked() const { return sightings >= kEnoughSightings; }

  /// Such as "release_in_thread_0".
  std::string lacks;
  uint64_t sightings = 0;
};

/// Measures each as `wrong_without_<lacks>`, and names those that were not provoked.
void measureTwins(Case& test, const std::vector<Twin>& twins);

/// In how many rounds, of `each` words, the two differ.
uint64_t wrongRounds(const std::vector<uint32_t>& actual, const std::vector<uint32_t>& expected,
                     size_t each);

}  // namespace gb10
