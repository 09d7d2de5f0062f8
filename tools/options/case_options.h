#pragma once

#include "reports/settings.h"
#include "tools/options/command_line.h"

namespace gb10 {

/// The defaults, with what GB10_CTS_KNOWN_ISSUES and GB10_CTS_STRICT say.
RunSettings settingsFromEnvironment();

/// The options of how a case is run and judged, which `run` and the GoogleTest program share.
void declareCaseOptions(Arguments& arguments, RunSettings& settings);

}  // namespace gb10
