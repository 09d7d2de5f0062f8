#include "tools/doctor/inquiry.h"

#include <cstdio>

#include <fmt/core.h>

#include "reports/to_json.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// A library may print lines of its own.
constexpr std::string_view kMark = "gb10-cts answer ";

}  // namespace

Inquiry inquire(std::vector<std::string> arguments, Seconds timeout) {
  arguments.insert(arguments.begin(), {programFolder() / "gb10-cts", kInquiryCommand});
  const ProcessResult result = runProcess(arguments, {.timeout = timeout});
  Inquiry inquiry;
  for (const std::string& line : split(result.output, '\n')) {
    if (line.starts_with(kMark) && line.ends_with('}'))
      inquiry.answers.push_back(JsonReader::parse(line.substr(kMark.size()), kInquiryCommand));
  }
  if (!inquiry.answers.empty() && inquiry.answers.back().booleanOr("ended", false)) return inquiry;
  inquiry.mishap = result.timedOut ? fmt::format("gave no answer in {} s", timeout.count())
                                   : "ended its process with " + result.status.describe();
  if (const std::string_view errors = trimmed(result.errors); !errors.empty())
    inquiry.mishap += fmt::format(" ({})", shortened(errors, 200));
  return inquiry;
}

void tell(const Fields& answer) {
  fmt::print("\n{}{}\n", kMark, jsonLine(toJson(answer)));
  std::fflush(stdout);
}

void endInquiry() {
  tell({{"ended", true}});
  // Tearing a driver down takes time, and can hang.
  std::_Exit(0);
}

}  // namespace gb10
