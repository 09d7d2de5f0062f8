#pragma once

#include <optional>

#include "reports/report.h"

namespace gb10 {

/// From the cases as they stand. Nothing if none of them times the GPU, or the run is a sabotage.
std::optional<Health> gatherHealth(const Report& report);

}  // namespace gb10
