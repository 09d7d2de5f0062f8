#include "reports/health/speed_diff.h"

#include <cmath>

#include <fmt/core.h>

#include "reports/health/figures.h"
#include "reports/health/telemetry.h"

namespace gb10 {
namespace {

using telemetry::numberOf;

/// What a cap in the new run leaves of the old run's clock.
double shareOfClock(const Health& before, const Health& after) {
  const std::optional<double> cap = numberOf(after.telemetry, telemetry::kClockCap);
  const auto clock = before.figures.find(std::string(telemetry::kClock));
  return cap && clock != before.figures.end() ? *cap / clock->second : INFINITY;
}

bool hasMoreUsers(const Health& before, const Health& after) {
  return numberOf(after.telemetry, telemetry::kOtherUsers) >
         numberOf(before.telemetry, telemetry::kOtherUsers).value_or(INFINITY);
}

}  // namespace

double noiseOf(const Health& health, const std::string& figure) {
  const auto measured = health.noise.find(figure);
  return measured != health.noise.end() ? measured->second : FigureKind::of(figure).noise;
}

SpeedDiff diffSpeeds(const Health& before, const Health& after, double noiseShare) {
  if (before.state == HealthState::kBusy || after.state == HealthState::kBusy) {
    return {.whyNotCompared = fmt::format("the GPU was busy with other work in the {} run",
                                          after.state == HealthState::kBusy ? "new" : "old")};
  }
  SpeedDiff diff;
  for (const auto& [figure, now] : after.figures) {
    const auto then = before.figures.find(figure);
    if (then == before.figures.end()) continue;
    const FigureKind& kind = FigureKind::of(figure);
    const double ratio = kind.speed(now) / kind.speed(then->second);
    const double least = 1 - noiseShare * std::max(noiseOf(before, figure), noiseOf(after, figure));
    const std::string change =
        fmt::format("{}: {} -> {}", figure, kind.text(then->second), kind.text(now));
    if (ratio > 1 / least) diff.faster.push_back(change);
    if (!(ratio < least * kind.shareUnderCap(shareOfClock(before, after)))) continue;
    // Even an idle process is known to cost a GB10 bandwidth.
    if (kind.limit != FigureKind::Limit::kClock && hasMoreUsers(before, after)) {
      diff.whyNotCompared =
          fmt::format("the new run is slower, but more processes had the GPU open ({})", change);
    } else {
      diff.slower.push_back(fmt::format("{}, {:.0f}% slower", change, 100 * (1 - ratio)));
    }
  }
  return diff;
}

}  // namespace gb10
