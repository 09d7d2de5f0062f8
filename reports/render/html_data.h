#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// Whether any case that needs a GPU ran on one.
bool usedGpu(const Report& report);

/// The JSON that the page's scripts show. It holds no "<".
std::string pageData(const Report& report);

}  // namespace gb10
