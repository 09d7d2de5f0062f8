// What a run prints at its end.
#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

struct SummaryLine {
  enum class Tone { kPlain, kGood, kWarning, kBad };

  /// "Answers". Empty for a line that stands alone.
  std::string label;
  std::string text;
  Tone tone = Tone::kPlain;
};

/// The GPU, driver and toolkit, and what the run says of them. It gives no advice.
std::vector<SummaryLine> findingsOf(const Report& report);

/// Those, the next step and the verdict: never more than 15 lines. `path` is the report's, as a
/// shell takes it, or empty.
std::vector<SummaryLine> summaryOf(const Report& report, const std::string& path);

std::string textOf(const std::vector<SummaryLine>& lines, bool inColour);

}  // namespace gb10
