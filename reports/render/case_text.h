#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// "NVIDIA GB10 (12.1)", or "no GPU (offline, for sm_121a)".
std::string describeDevice(const Report& report);

/// "120 cases: 118 pass, 2 fail".
std::string describeCounts(const Report& report);

/// What a reader must know before trusting the verdict, such as a filter. One sentence each.
std::vector<std::string> caveatsOf(const Report& report);

/// Whether a case that did not fail went against its expectation, or went wrong as was expected.
bool needsALook(const Report& report, const CaseResult& result);

/// What the report holds about one case, by label. A value may have several lines.
std::vector<std::pair<std::string_view, std::string>> evidenceOf(const Report& report,
                                                                 const CaseResult& result);

/// The evidence as text of bounded length.
std::string describeCase(const Report& report, const CaseResult& result);

}  // namespace gb10
