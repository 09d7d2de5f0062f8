#pragma once

#include <string>

#include "reports/report.h"

namespace gb10 {

/// "NVIDIA GB10 (12.1)", or "no GPU (offline, for sm_121a)".
std::string describeDevice(const Report& report);

/// "580.95.05", with the kernel module's version where that is another.
std::string driverOf(const Report& report);
/// "13.0.88", or nothing if the report does not say.
std::string toolkitOf(const Report& report);

/// "wrong output, a time-out".
std::string describeFailures(const std::vector<const CaseResult*>& failed);

/// The first failed case that went through the controls or was captured, or null.
const CaseResult* firstBlamed(const Report& report);
/// The suspect, what showed it, and the erratum that it resembles, in whole sentences.
std::string describeBlame(const Blame& blame);

/// Whether it went otherwise than was inferred, which fails only a strict run.
bool isSurprise(const CaseResult& result);
bool isOverBudget(const CaseResult& result);
/// Whether a case of the user's own was left without an answer, for another reason than memory.
bool isLeftUnchecked(const CaseResult& result);

/// What a reader must know before trusting the verdict, such as a filter. One sentence each.
std::vector<std::string> caveatsOf(const Report& report);

/// Whether a case that did not fail went against its expectation, or went wrong as was expected.
bool needsALook(const Report& report, const CaseResult& result);

/// What the report holds about one case, by label. A value may have several lines.
std::vector<std::pair<std::string_view, std::string>> evidenceOf(const Report& report,
                                                                 const CaseResult& result);

/// The evidence as text of bounded length.
std::string describeCase(const Report& report, const CaseResult& result);
/// The same for a bug report, without the advice, and with the calls that succeeded folded away.
std::string caseMarkdown(const Report& report, const CaseResult& result);

}  // namespace gb10
