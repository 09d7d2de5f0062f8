#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// What a run prints at its end: counts by suite, what needs a look, and the capability table.
std::string summaryText(const Report& report);

}  // namespace gb10
