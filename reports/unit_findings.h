#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// What the votes of a run's cases found between them. The counts are those of the cases that cover
/// the chip, or else of the soak.
struct UnitFindings : UnitSurvey {
  /// False if a case that should have had every unit answer did not.
  bool isComplete = true;
};

/// Nothing if the run had no vote planned, or is a sabotage.
std::optional<UnitFindings> unitFindingsOf(const Report& report);

std::vector<UnitFault> faultyUnitsOf(const Report& report);
bool hasFaultyUnit(const Report& report);

/// "SM 17, quarter 2, lane 5".
std::string describeUnit(const UnitFault& fault);
/// The unit, its instructions, how often it is wrong and the example, without a last full stop.
std::string describeFault(const UnitFault& fault);
/// The first so, and the names of a few more.
std::string describeFaults(const std::vector<UnitFault>& faults);

}  // namespace gb10
