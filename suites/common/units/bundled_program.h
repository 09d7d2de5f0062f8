#pragma once

#include <vector>

#include "suites/common/units/launcher.h"

namespace gb10::units {

/// Gives the case's bundle a program that takes the vote on these exercises by itself.
void describeProgram(Case& test, Launcher& launcher, const std::vector<const Drawn*>& shown);

}  // namespace gb10::units
