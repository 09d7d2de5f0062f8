#include "reports/diff/coverage.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/shard.h"
#include "support/text.h"

namespace gb10 {
namespace {

bool haveOtherProbes(const RunSettings& own, const RunSettings& other) {
  return withoutFolders(own).probes != withoutFolders(other).probes;
}

std::string probeOption(const RunSettings& own, const RunSettings& other) {
  if (haveOtherProbes(own, other)) return "another choice of --probe";
  if (!own.withSuites && other.withSuites) return "the lack of --with-suites";
  if (own.ssmLibrary.empty() != other.ssmLibrary.empty()) return "another choice of --ssm-library";
  const bool hasOwnSelection =
      !own.ctestSelection.empty() && own.ctestSelection != other.ctestSelection;
  return hasOwnSelection ? "ctest " + own.ctestSelection : "";
}

}  // namespace

Coverage::Coverage(const Report& report, const Report& other)
    : settings_(report.settings),
      other_(other),
      probeOption_(probeOption(report.settings, other.settings)) {
  for (const CaseResult& result : report.cases) probes_.emplace(result.suite, result.probe);
}

std::string Coverage::whyLeftOut(const CaseResult& result) const {
  const std::vector<std::string>& suites = settings_.suites;
  if (!suites.empty() && std::ranges::find(suites, result.suite) == suites.end()) {
    return "--suite " + join(suites, " --suite ");
  }
  if (!settings_.filter.empty() && !matchesFilter(settings_.filter, result.id)) {
    return "--filter " + shortened(settings_.filter, 200);
  }
  if (!isInShard(settings_, result.id)) {
    return fmt::format("--shard {}/{}", settings_.shardIndex, settings_.shardCount);
  }
  const ProbeInfo& probe = other_.probeOf(result);
  if (settings_.programs != other_.settings.programs && probe.has(Trait::kTestsCompiler) &&
      result.params.find("batch") != nullptr) {
    return "another choice of --programs";
  }
  if (settings_.soakSeconds == 0 && probe.has(Trait::kSoak)) return "the lack of --soak";
  if (!settings_.thorough && result.params.is(kThoroughAxis, true)) return "the lack of --thorough";
  if (settings_.offline && probe.needsGpu && other_.probes.contains(result.fullProbeName()))
    return "--offline";
  if (settings_.sabotage && !other_.settings.sabotage && !probe.needsGpu) return "--sabotage";
  // Of several files, each has probes of its own, but they share the one that compiles.
  if (result.isUsers && probe.has(Trait::kCompilesBuilds) &&
      haveOtherProbes(settings_, other_.settings)) {
    return probeOption_;
  }
  return probes_.contains({result.suite, result.probe}) ? "" : probeOption_;
}

}  // namespace gb10
