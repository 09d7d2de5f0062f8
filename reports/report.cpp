#include "reports/report.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/xids.h"
#include "support/redaction.h"
#include "support/terminal.h"
#include "support/text.h"

namespace gb10 {

std::string_view nameOf(RunVerdict verdict) {
  switch (verdict) {
    case RunVerdict::kPass: return "pass";
    case RunVerdict::kFail: return "fail";
    default: return "incomplete";
  }
}

std::string factOf(const Environment& environment, const std::string& section,
                   std::string_view name) {
  const auto fields = environment.find(section);
  const Value* value = fields == environment.end() ? nullptr : fields->second.find(name);
  return value != nullptr ? value->text() : "";
}

size_t Report::count(Verdict wanted) const {
  return std::ranges::count(cases, wanted, &CaseResult::verdict);
}

const ProbeInfo& Report::probeOf(const CaseResult& result) const {
  static const ProbeInfo kUnknown;
  const auto found = probes.find(result.fullProbeName());
  return found != probes.end() ? found->second : kUnknown;
}

void Report::stop(std::string_view heading, const EnvironmentError& error) {
  const auto sentence = [](const std::string& text) {
    return withoutSecrets(text.empty() || text.ends_with('.') ? text : text + '.');
  };
  stopReason = fmt::format("{}: {}", heading, sentence(error.reason));
  stopAdvice = sentence(error.advice);
}

std::string Report::whyIncomplete() const {
  // One shard may have nothing to check, so long as the merge has.
  if (!stopReason.empty() || settings.shardCount > 1) return stopReason;
  return count(Verdict::kUnsupported) == cases.size()
             ? "The run checked nothing: no selected case applies here."
             : "";
}

RunVerdict Report::verdict() const {
  if (!whyIncomplete().empty()) return RunVerdict::kIncomplete;
  if (count(Verdict::kFail) > 0 || failsForXids(*this)) return RunVerdict::kFail;
  return count(Verdict::kNotRun) > 0 ? RunVerdict::kIncomplete : RunVerdict::kPass;
}

std::string Report::replayCommand(const CaseResult& result) const {
  std::string command =
      fmt::format("gb10-cts run --filter {} --seed {}", shellQuoted(result.id), settings.seed);
  const auto add = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) command += fmt::format(" {} {}", option, shellQuoted(value));
  };
  const auto addPath = [&](std::string_view option, const std::string& path) {
    if (!path.empty()) command += fmt::format(" {} {}", option, shellPath(path));
  };
  if (settings.device != 0) command += fmt::format(" --device {}", settings.device);
  if (settings.offline) add("--offline --target", settings.target);
  if (settings.exploratory) command += " --exploratory";
  if (settings.sabotage) command += " --sabotage";
  if (settings.programs > 0 && probeOf(result).has(Trait::kTestsCompiler))
    command += fmt::format(" --programs {}", settings.programs);
  if (probeOf(result).has(Trait::kSoak)) command += fmt::format(" --soak {}", settings.soakSeconds);
  if (settings.thorough) command += " --thorough";
  if (settings.strict) command += " --strict";
  if (settings.repeat > 1) command += fmt::format(" --repeat {}", settings.repeat);
  if (settings.timeoutSeconds != RunSettings().timeoutSeconds)
    command += fmt::format(" --timeout {}", settings.timeoutSeconds);
  addPath("--ptxas", settings.ptxas);
  addPath("--ssm-library", settings.ssmLibrary);
  add("--ssm-symbol", settings.ssmSymbol);
  // The ids depend on which files there are, so all are named.
  if (result.isUsers || !settings.withSuites) {
    for (const std::string& path : settings.probes) addPath("--probe", path);
  }
  return command;
}

std::string changedInput(const Report& first, const Report& second) {
  for (const auto& [name, words] : {std::pair{"probe_file", "probe file, or a file that it uses,"},
                                    {"ssm_library", "library"},
                                    {"ptxas", "assembler"},
                                    {"known_issues", "list of known issues"}}) {
    const std::string one = factOf(first.environment, "inputs", name);
    const std::string other = factOf(second.environment, "inputs", name);
    if (!one.empty() && !other.empty() && one != other) return words;
  }
  return {};
}

std::string_view toolVersion() { return GB10_CTS_VERSION; }

}  // namespace gb10
