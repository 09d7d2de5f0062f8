// How long a special kind of copy took, beside a plain copy of the same bytes in the same case.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// The measurements of such a case.
constexpr std::string_view kCopyNanoseconds = "copy_ns";
constexpr std::string_view kPlainCopyNanoseconds = "plain_copy_ns";

/// A sentence for each feature that was timed with right output, on its worst case.
std::vector<std::string> describeCopySpeeds(const Report& report);

}  // namespace gb10
