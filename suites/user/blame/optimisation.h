// The control for the compiler: the same PTX, assembled without optimisation.
#pragma once

#include "fixtures/toolchain/nvrtc.h"
#include "suites/user/blame/blame.h"
#include "suites/user/blame/ptx_source.h"

namespace gb10::blame {

struct Comparison {
  enum class Result {
    kNotTried,
    kSame,
    /// As fused and approximate arithmetic may rightly differ.
    kRounding,
    /// The kernel's own code gives another answer, but not one that optimisation is shown to cause.
    kUnexplained,
    kDiffers
  };

  Result result = Result::kNotTried;
  std::string whyNotTried;
  /// Of the answer without optimisation.
  bool isRight = false;
  /// For the last two results.
  Finding finding;
};

/// `first` is what the kernel's own code gives every time. A fault throws DriverError.
Comparison compareWithoutOptimisation(Experiment& experiment, const Answer& first,
                                      const Origin& origin, bool isRecording);

/// Fills the cache with what that will assemble first.
void assembleAhead(const std::string& ptx, const std::string& kernel, Dim3 block, Target target,
                   const RunSettings& settings);

}  // namespace gb10::blame
