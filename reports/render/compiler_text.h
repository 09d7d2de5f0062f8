// The words for what the compilers got wrong, which the terminal and the page share.
#pragma once

#include <string>
#include <vector>

#include "reports/errata_reach.h"
#include "reports/render/summary.h"

namespace gb10 {

/// What its programs did: "gave a wrong result", "hung on the GPU".
std::string_view describeEnding(const Miscompilation& find);
/// "It should give r0 = 0x0, and gave 0x1.", or the last words of the compiler or the driver.
std::string describeOutput(const Miscompilation& find);
/// A sentence that names the suspect, or says why none is named.
std::string_view describeSuspect(const Miscompilation& find);

/// An answer to a question of somebody who writes kernels.
struct ReachAnswer {
  /// "CUDA C++".
  std::string_view topic;
  std::string text;
  /// What the text speaks of, if anything.
  std::string code;
};

/// Whether each language meets the erratum, and the ways round.
std::vector<ReachAnswer> describeReach(const Reach& reach);

/// The summary's answer on the toolkit.
Finding toolkitFinding(const Report& report);

}  // namespace gb10
