// Whose fault a wrong answer is. The launch is made again with one thing changed at a time, and a
// suspect is named only if such a control shows it. docs/blame.md describes the controls.
#pragma once

#include <functional>

#include "suites/user/blame/experiment.h"

namespace gb10::blame {

/// Where the kernel's machine code came from.
struct Origin {
  /// Empty if it is not to be had.
  std::string ptx;
  /// Gives the cubin of the same C++ with no optimisation at all. Null if there is no source.
  std::function<std::string()> debugBuild;
};

struct Finding {
  Blame blame;
  std::string advice;
  /// What shows the fault, and the control that does not, if there is one.
  Conditions wrong;
  std::optional<Conditions> control;
  /// A control faulted, so this process can launch no more.
  bool hasFaulted = false;
};

/// For a first answer that is not right. With `isRecording`, right means only "as it was recorded".
Finding findSuspect(Experiment& experiment, const Answer& first, const Origin& origin,
                    bool isRecording);

/// Puts it into the case's result, and ends the case if a control has faulted.
void record(Case& test, const Finding& finding);

/// Runs controls, and gives a fault in one of them as the finding.
Finding withFaultAsFinding(const std::function<Finding()>& controls);

}  // namespace gb10::blame
