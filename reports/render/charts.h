#pragma once

#include <string>
#include <vector>

#include "reports/render/grid.h"

namespace gb10 {

struct Chart {
  /// Its anchor in the page.
  std::string name;
  std::string title;
  std::string about;
  std::vector<Grid> grids;
};

/// The maps of failures, launches, retargeting and instructions, if the report has any.
std::vector<Chart> chartsOf(const Report& report);

}  // namespace gb10
