// What a run comes to: a few answers, one next step and the verdict. It is worked out here and
// nowhere else. The terminal, the page and the text for a bug only lay it out.
#pragma once

#include <string>
#include <vector>

#include "reports/render/commands.h"
#include "reports/report.h"

namespace gb10 {

/// From the calmest to the gravest.
enum class Tone { kPlain, kGood, kWarning, kBad };

/// The answer to one question, such as whether the speed is normal. It gives no advice.
struct Finding {
  /// "Speed".
  std::string topic;
  /// The page's section that has the evidence.
  std::string section;
  Tone tone = Tone::kPlain;
  /// A word or two that stand above the lines, where there is room.
  std::string headline;
  std::vector<std::string> lines;
};

struct Summary {
  /// Its label, the GPU, the driver and the toolkit.
  std::string machine;
  std::vector<Finding> findings;
  std::string nextStep;
  /// What the report as Markdown is good for, such as "Text for a bug". Empty if nothing is wrong.
  std::string useOfText;
  /// "pass. 5 planned, 5 pass, in 0.1 s."
  std::string verdict;
  /// The verdict's name, unless that would make too much of a pass.
  std::string badge;
  /// Good only if a GPU was tested and passed.
  Tone tone = Tone::kPlain;
  /// With what to do about it. Empty for a run that is complete.
  std::string whyIncomplete;
  /// The report's file, or empty.
  std::string path;
  /// Runs the first failed case again, unless that would tell nothing. Else empty.
  std::string replayCommand;
  /// Empty unless the run can go on.
  std::string resumeCommand;
};

std::vector<Finding> findingsOf(const Report& report);
Summary summaryOf(const Report& report, const ReportPlace& place = {});

/// The machine and the findings.
std::string findingsText(const Summary& summary, bool inColour = false);
/// All of it, in 15 lines at most.
std::string textOf(const Summary& summary, bool inColour = false);

}  // namespace gb10
