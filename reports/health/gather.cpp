#include "reports/health/gather.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/health/figures.h"
#include "reports/health/telemetry.h"
#include "support/lists.h"

namespace gb10 {
namespace {

/// Of a field that several have, keeps the greatest or the least.
void keepExtreme(Fields& kept, const Fields& more, std::string_view name, bool greatest) {
  const std::optional<double> next = telemetry::numberOf(more, name);
  const std::optional<double> known = telemetry::numberOf(kept, name);
  if (next && (!known || (*next > *known) == greatest)) kept.set(name, more.at(name));
}

Fields gatherTelemetry(const Report& report) {
  Fields fields;
  std::vector<Fields> moments;
  for (const CaseResult& result : report.cases) {
    moments.insert(moments.end(), result.timeline.begin(), result.timeline.end());
    for (const std::string_view name : {telemetry::kOtherUsers, telemetry::kOtherWork,
                                        telemetry::kOtherCpuWork, telemetry::kClockCap})
      keepExtreme(fields, result.measurements, name, true);
  }
  for (const Fields& moment : moments) {
    for (const std::string_view name :
         {telemetry::kPower, telemetry::kGpuTemperature, telemetry::kBoardTemperature})
      keepExtreme(fields, moment, name, true);
    for (const std::string_view name : {telemetry::kReportedClock, telemetry::kAvailableMemory})
      keepExtreme(fields, moment, name, false);
  }
  if (const auto reasons = telemetry::throttleReasonsOf(moments))
    fields.set(telemetry::kThrottleReasons, *reasons);
  for (const std::string_view name : {telemetry::kVbios, telemetry::kKernelModule}) {
    const std::string fact = factOf(report.environment, "firmware", name);
    if (!fact.empty()) fields.set(name, fact);
  }
  return fields;
}

HealthState stateOf(const CaseResult& result) {
  if (result.health) return *result.health;
  return result.outcome > Outcome::kRefused ? HealthState::kDegraded : HealthState::kUnknown;
}

}  // namespace

std::optional<Health> gatherHealth(const Report& report) {
  std::vector<const CaseResult*> timed;
  for (const CaseResult& result : report.cases) {
    const ProbeInfo& probe = report.probeOf(result);
    if (probe.has(Trait::kTimed) && probe.needsGpu && result.verdict != Verdict::kUnsupported)
      timed.push_back(&result);
  }
  if (timed.empty() || report.settings.sabotage) return std::nullopt;

  Health health{.state = HealthState::kHealthy, .telemetry = gatherTelemetry(report)};
  for (const CaseResult* const result : timed) {
    health.state = std::max(health.state, stateOf(*result));
    if (!result->health) {
      health.notes.push_back(
          fmt::format("{} {}.", result->id,
                      result->outcome > Outcome::kRefused ? "went wrong" : "gave no speed"));
    }
    if (!result->health) continue;
    for (const std::string& note : result->healthNotes) addIfNew(health.notes, note);
    for (const std::string& advice : result->advice) addIfNew(health.advice, advice);
    for (const auto& [figure, samples] : result->samples) {
      if (figure == kSoakClock || samples.empty()) continue;
      health.figures[figure] = medianOf(samples);
      health.noise[figure] = FigureKind::of(figure).noiseOf(samples);
    }
  }
  return health;
}

}  // namespace gb10
