#include "reports/result.h"

#include <array>

#include <fmt/format.h>

#include "support/json_reader.h"
#include "support/text.h"

namespace gb10 {
namespace {

constexpr auto namesOf(Stage) {
  return std::array{"compile",   "patch",  "load", "function",
                    "configure", "launch", "sync", "compare"};
}
constexpr auto namesOf(Outcome) {
  return std::array{"ok", "refused", "wrong_output", "fault", "timeout", "crash"};
}
constexpr auto namesOf(Verdict) {
  return std::array{"pass", "fail", "observed", "known_issue", "unsupported", "not_run"};
}
constexpr auto namesOf(Basis) {
  return std::array{"receipt", "vendor_doc", "reference", "user", "measured", "inferred", "claim"};
}
constexpr auto namesOf(HealthState) { return std::array{"healthy", "unknown", "busy", "degraded"}; }

constexpr auto namesOf(Cause) {
  return std::array{"unexpected",       "not_firm",     "speed",   "strict",
                    "comes_and_goes",   "broken_probe", "erratum", "listed",
                    "listed_but_right", "not_offered",  "memory",  "needs_exploratory",
                    "obstacle",         "not_reached"};
}
constexpr auto namesOf(Trait) {
  return std::array{"needs_quiet_host", "runs_first",     "timed",          "soak",
                    "checks_units",     "tests_compiler", "uses_ptxas",     "compiles_builds",
                    "reads_attributes", "launch_chart",   "retarget_chart", "instruction_chart",
                    "replays_capture"};
}
constexpr auto namesOf(Suspect) {
  return std::array{"compiler", "unit",         "not_repeatable", "uninitialised_memory",
                    "kernel",   "chip_or_model"};
}

template <class Enum>
std::string_view lookUp(Enum value) {
  return namesOf(value).at(static_cast<size_t>(value));
}

}  // namespace

std::string_view nameOf(Stage stage) { return lookUp(stage); }
std::string_view nameOf(Outcome outcome) { return lookUp(outcome); }
std::string_view nameOf(Verdict verdict) { return lookUp(verdict); }
std::string_view nameOf(Basis basis) { return lookUp(basis); }
std::string_view nameOf(HealthState state) { return lookUp(state); }
std::string_view nameOf(Cause cause) { return lookUp(cause); }
std::string_view nameOf(Suspect suspect) { return lookUp(suspect); }
std::string_view nameOf(Trait trait) { return lookUp(trait); }

template <class Enum>
Enum readName(const JsonReader& name) {
  constexpr auto kNames = namesOf(Enum{});
  for (size_t index = 0; index < kNames.size(); ++index) {
    if (name.text() == kNames[index]) return static_cast<Enum>(index);
  }
  name.fail(fmt::format("'{}' is none of {}", shortened(name.text(), 40), fmt::join(kNames, ", ")));
}

template Stage readName<Stage>(const JsonReader&);
template Outcome readName<Outcome>(const JsonReader&);
template Verdict readName<Verdict>(const JsonReader&);
template Basis readName<Basis>(const JsonReader&);
template HealthState readName<HealthState>(const JsonReader&);
template Cause readName<Cause>(const JsonReader&);
template Suspect readName<Suspect>(const JsonReader&);
template Trait readName<Trait>(const JsonReader&);

std::string withAdvice(std::string text, const std::vector<std::string>& advice) {
  for (const std::string& sentence : advice) text += ' ' + sentence;
  return text;
}

std::string_view accusationOf(Suspect suspect) {
  constexpr std::array kSentences = {"The compiler is the suspect.",
                                     "A unit of the chip is the suspect.",
                                     "The result is not repeatable.",
                                     "The kernel reads memory that it never set.",
                                     "The kernel, or what is expected of it, is the suspect.",
                                     "The chip or this suite's model is the suspect."};
  return kSentences.at(static_cast<size_t>(suspect));
}

std::string describeEnd(Outcome outcome, std::optional<Stage> stage, std::string_view cudaError) {
  std::string text(nameOf(outcome));
  if (stage) text += fmt::format(" at {}", nameOf(*stage));
  if (!cudaError.empty()) text += fmt::format(" ({})", cudaError);
  return text;
}

}  // namespace gb10
