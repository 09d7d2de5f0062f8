// Releases 0.1.0 and 0.2.0 stored no causes and no traits, and wrote advice into reasons. The
// readers complete their files here, so that no other code knows a suite's name or an old sentence.
#pragma once

#include "reports/report.h"
#include "support/json_reader.h"

namespace gb10 {

/// Each leaves alone what has nothing to add.
void completeReleased(CaseResult& result);
void completeReleased(Health& health);
/// `ofCase` is how the case that found it ended.
void completeReleased(Miscompilation& find, std::optional<Outcome> ofCase);
/// Cuts the advice off the end of the text, and gives it.
std::string takeReleasedAdvice(std::string& text);
/// The entries of golden/released-reports.json for "suite/Probe".
std::vector<JsonReader> declarationsOfReleased(const std::string& probe);

}  // namespace gb10
