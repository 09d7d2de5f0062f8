// What a vote among the GPU's units found. A unit is an SM, or one of its four quarters.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gb10 {

constexpr unsigned kQuartersOfSm = 4;

/// One set of operands on which a lane was wrong. The values are in hexadecimal.
struct UnitExample {
  std::string instruction;
  unsigned lane = 0;
  std::string operands;
  /// What a sound unit gave, and what this one did.
  std::string expected;
  std::string got;
  /// How many of that run's sets the lane got wrong.
  uint64_t wrongSets = 0;
  uint64_t sets = 0;
};

/// A unit that the others outvoted again and again.
struct UnitFault {
  unsigned sm = 0;
  /// %warpid modulo 4, or nothing if all four are wrong.
  std::optional<unsigned> quarter;
  std::set<unsigned> lanes;
  std::vector<std::string> instructions;
  /// Over the runs of those instructions.
  uint64_t wrongRuns = 0;
  uint64_t runs = 0;
  std::optional<UnitExample> example;
  /// The ids of the cases that found it. A case's own list leaves them out.
  std::vector<std::string> cases;
};

struct UnitSurvey {
  /// The SMs of which every quarter answered for every instruction.
  std::set<unsigned> sms;
  uint64_t instructions = 0;
  /// The sets of operands that went through each lane, for each instruction.
  uint64_t sets = 0;
  /// Instructions on which units differed, although no one unit could be blamed.
  uint64_t unexplained = 0;
  /// By SM and quarter.
  std::vector<UnitFault> faulty;

  /// Joins it with what is known of that unit. The fault of a whole SM takes in its quarters'.
  void add(UnitFault fault);
};

}  // namespace gb10
