// A test of ordering is evidence only if a twin that lacks the ordering was seen to go wrong.
#pragma once

#include <string_view>

#include "reports/result.h"

namespace gb10 {

/// The measurement that names the twins which did not go wrong often enough. It varies from run to
/// run, so it changes neither the verdict nor what `diff` compares.
constexpr std::string_view kNotProvoked = "not_provoked";

/// Whether the case's output was right, but may have been so without the ordering under test.
inline bool wasNotProvoked(const CaseResult& result) {
  return result.outcome == Outcome::kOk && result.measurements.find(kNotProvoked) != nullptr;
}

}  // namespace gb10
