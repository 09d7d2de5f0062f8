#pragma once

#include <string>
#include <vector>

#include "suites/common/units/exercise.h"

namespace gb10::units {

/// Exercises that are compiled and judged together. Those whose operands and results have the same
/// size share a kernel, since the frame takes far longer to compile than one instruction.
struct Group {
  std::string name;
  /// Kernel by kernel.
  Exercises exercises;
  Build build;
};

const std::vector<Group>& allGroups();

}  // namespace gb10::units
