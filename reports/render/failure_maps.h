#pragma once

#include <vector>

#include "reports/render/grid.h"

namespace gb10 {

/// For each probe with a failed or unexpected case, all of its cases along the two parameters that
/// best tell those from the rest.
std::vector<Grid> failureMaps(const Report& report);

}  // namespace gb10
