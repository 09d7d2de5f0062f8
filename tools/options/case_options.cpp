#include "tools/options/case_options.h"

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "support/error.h"
#include "support/text.h"

namespace gb10 {

RunSettings settingsFromEnvironment() {
  return {.strict = environmentFlag("GB10_CTS_STRICT"),
          .knownIssues = environmentVariable("GB10_CTS_KNOWN_ISSUES").value_or(""),
          .label = environmentVariable("GB10_CTS_LABEL").value_or("")};
}

void declareLabel(Arguments& arguments, std::string& label) {
  arguments.text(
      "--label", label, "TEXT",
      "Your name for this machine, of up to 100 bytes. It stands in the report as it is");
}

std::string checkedLabel(std::string_view label) {
  constexpr size_t kLongest = 100;
  label = trimmed(label);
  if (label.size() > kLongest || oneLine(label) != label) {
    throw InputError(fmt::format(
        "--label or GB10_CTS_LABEL: give one line of plain text, of at most {} bytes", kLongest));
  }
  return std::string(label);
}

void declareCaseOptions(Arguments& arguments, RunSettings& settings) {
  arguments.number("--device", settings.device, 0, 1023, "The GPU's CUDA ordinal");
  // A JSON reader may hold numbers as doubles.
  arguments.number("--seed", settings.seed, 0, (uint64_t{1} << 53) - 1, "The seed of all inputs");
  arguments.flag("--strict", settings.strict,
                 "Also fail a case that goes against what is only inferred, a speed that is low or "
                 "not judged, and an Xid that no case explains");
  arguments.text("--known-issues", settings.knownIssues, "FILE", "Failures that are filed already");
  arguments.text("--ptxas", settings.ptxas, "FILE",
                 "The assembler that `toolchain` and `compiler` test");
  arguments.flag("--exploratory", settings.exploratory,
                 "Also launch foreign machine code and known faults, which can hang the machine");
}

}  // namespace gb10
