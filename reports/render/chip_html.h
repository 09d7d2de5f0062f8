#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// The page's map of the chip, with its faulty units. Empty if the run had no vote.
std::string chipHtml(const Report& report);

}  // namespace gb10
