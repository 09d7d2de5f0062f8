// NVIDIA's libraries can hang or crash, and two releases of one do not share a process. So each is
// opened by a `gb10-cts doctor-inquiry` of its own, which prints what it learns as it goes.
#pragma once

#include <string>
#include <vector>

#include "reports/value.h"
#include "support/json_reader.h"
#include "support/process.h"

namespace gb10 {

constexpr const char* kInquiryCommand = "doctor-inquiry";

struct Inquiry {
  /// One for each call of tell().
  std::vector<JsonReader> answers;
  /// "gave no answer in 30 s", or empty if the process came to its end.
  std::string mishap;
};

Inquiry inquire(std::vector<std::string> arguments, Seconds timeout);

/// For the process that is asked.
void tell(const Fields& answer);
[[noreturn]] void endInquiry();

}  // namespace gb10
