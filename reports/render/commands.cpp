#include "reports/render/commands.h"

#include <fmt/core.h>

#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {
namespace {

constexpr const char* kReplayReport = "gb10-cts-replay.json";

/// All the options that give these settings, each after a space.
std::string optionsOf(const RunSettings& settings) {
  const RunSettings usual;
  std::string options;
  const auto flag = [&](std::string_view option, bool isSet) {
    if (isSet) options += fmt::format(" {}", option);
  };
  const auto number = [&](std::string_view option, auto member) {
    if (settings.*member != usual.*member)
      options += fmt::format(" {} {}", option, settings.*member);
  };
  const auto text = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) options += fmt::format(" {} {}", option, shellQuoted(value));
  };
  const auto path = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) options += fmt::format(" {} {}", option, shellPath(value));
  };
  for (const std::string& suite : settings.suites) text("--suite", suite);
  text("--filter", settings.filter);
  if (settings.shardCount > 1)
    options += fmt::format(" --shard {}/{}", settings.shardIndex, settings.shardCount);
  number("--device", &RunSettings::device);
  number("--seed", &RunSettings::seed);
  number("--timeout", &RunSettings::timeoutSeconds);
  number("--repeat", &RunSettings::repeat);
  number("--programs", &RunSettings::programs);
  number("--soak", &RunSettings::soakSeconds);
  flag("--shuffle", settings.shuffle);
  flag("--thorough", settings.thorough);
  if (settings.offline) text("--offline --target", settings.target);
  flag("--exploratory", settings.exploratory);
  flag("--sabotage", settings.sabotage);
  flag("--strict", settings.strict);
  flag("--with-suites", settings.withSuites);
  path("--ptxas", settings.ptxas);
  path("--ssm-library", settings.ssmLibrary);
  text("--ssm-symbol", settings.ssmSymbol);
  for (const std::string& probe : settings.probes) path("--probe", probe);
  path("--known-issues", settings.knownIssues);
  text("--label", settings.label);
  return options;
}

}  // namespace

std::string separateReplayCommand(const Report& report, const CaseResult& result) {
  return fmt::format("{} --report {}", report.replayCommand(result), kReplayReport);
}

std::string renderReplayCommand() {
  return fmt::format("gb10-cts render {} -o issue.md", kReplayReport);
}

std::string renderIssueCommand(const std::string& path) {
  return fmt::format("gb10-cts render {} -o issue.md", shellPath(path));
}

std::string resumeCommand(const Report& report, const ReportPlace& place) {
  if (report.stopReason.empty() || !place.hasJournal) return {};
  return fmt::format("gb10-cts run --resume --report {}{}", shellPath(place.path),
                     optionsOf(report.settings));
}

}  // namespace gb10
