// What a run prints above its summary.
#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// What went wrong, with its evidence. Nothing after a healthy run.
std::string troubleText(const Report& report);

/// That, and all the tables: counts by suite, known faults, capabilities and speeds.
std::string detailsText(const Report& report);

}  // namespace gb10
