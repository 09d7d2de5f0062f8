#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// "healthy: no speed is below what is usual for this product."
std::string describeHealthState(HealthState state);

/// The figures and then the telemetry, as names and values. What was not to be had says so.
std::vector<std::pair<std::string, std::string>> healthFacts(const Health& health);

/// It is for the machine's owner, so the text for a bug has none.
enum class Advice { kLeftOut, kGiven };

/// The health's notes, the Xid events, and the last moments of a soak that did not end.
std::vector<std::string> healthRemarks(const Report& report, Advice advice);

}  // namespace gb10
