#include "suites/health/monitor.h"

#include <algorithm>
#include <fstream>
#include <numeric>

#include <sys/times.h>

#include "fixtures/driver/nvml.h"
#include "fixtures/probe/meter.h"
#include "reports/health/telemetry.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::optional<double> declaredClockCap() {
  const char* const variable = "GB10_CTS_CLOCK_CAP_MHZ";
  const std::optional<std::string> given = environmentVariable(variable);
  if (!given) return std::nullopt;
  return static_cast<double>(parseNumber(variable, *given, 100, 10'000));
}

/// A GB10's own sensor misses its hottest spot, which these find.
std::optional<double> hottestThermalZone() {
  std::optional<double> hottest;
  std::error_code none;
  for (const auto& zone : std::filesystem::directory_iterator("/sys/class/thermal", none)) {
    double millidegrees = 0;
    if (std::ifstream(zone.path() / "temp") >> millidegrees && millidegrees > 0)
      hottest = std::max(hottest.value_or(0), millidegrees / 1000);
  }
  return hottest;
}

double thousandthsOf(double part, double whole) {
  return std::round(1000 * std::clamp(part / whole, 0.0, 1.0)) / 1000;
}

}  // namespace

Build timingBuild() {
  // A plan asks for this, so a mistake in the variable is told before anything runs.
  declaredClockCap();
  return {.file = "health/health_timing.cu"};
}

Monitor::Monitor(Case& test)
    : test_(test),
      lookOut_(test.kernel(test.compile(timingBuild()), "k_look_out")),
      seen_(test.input(std::vector<health::Lookout>(1))),
      start_(std::chrono::steady_clock::now()),
      ticksAtStart_(cpuTicks()),
      clockCapMhz_(declaredClockCap()) {
  lookOut(10);
}

Monitor::CpuTicks Monitor::cpuTicks() {
  // The first line is "cpu user nice system idle iowait irq softirq steal".
  std::ifstream file("/proc/stat");
  std::string label;
  std::array<double, 8> ticks{};
  file >> label;
  for (double& count : ticks) file >> count;
  const double all = std::accumulate(ticks.begin(), ticks.end(), 0.0);
  tms own{};
  times(&own);
  return {all, all - ticks[3] - ticks[4] - static_cast<double>(own.tms_utime + own.tms_stime)};
}

void Monitor::lookOut(unsigned milliseconds) {
  test_.enqueue(lookOut_, {}, {seen_, milliseconds * 1'000'000U});
}

void Monitor::sense(Fields moment) {
  const Nvml& nvml = Meter(test_).sensors();
  const auto setIfKnown = [&](std::string_view name, const auto& reading) {
    if (reading) moment.set(name, *reading);
  };
  const auto elapsed = std::chrono::steady_clock::now() - start_;
  moment.set(telemetry::kSeconds,
             static_cast<double>(elapsed / std::chrono::milliseconds(1)) / 1000);
  const std::optional<unsigned> clock = nvml.smClockMhz();
  setIfKnown(telemetry::kReportedClock, clock);
  setIfKnown(telemetry::kPower, nvml.powerWatts());
  setIfKnown(telemetry::kGpuTemperature, nvml.temperatureCelsius());
  setIfKnown(telemetry::kBoardTemperature, hottestThermalZone());
  moment.set(telemetry::kAvailableMemory, hostMemoryBytes("MemAvailable") >> 20);
  if (const auto reasons = nvml.throttleReasons()) {
    moment.set(telemetry::kThrottleReasons, join(*reasons, ","));
    std::optional<unsigned> cap;
    if (std::ranges::count(*reasons, "applications_clocks") > 0) cap = nvml.applicationsClockMhz();
    if (std::ranges::count(*reasons, "sw_power_cap") > 0 && nvml.hasLoweredPowerLimit())
      cap = clock;
    if (cap) clockCapMhz_ = std::min<double>(*cap, clockCapMhz_.value_or(*cap));
  }
  Meter(test_).note(std::move(moment));
}

void Monitor::finish() {
  // In a short look, one frame of a desktop would pass for heavy work.
  constexpr uint64_t kLongLookNs = 100'000'000;
  health::Lookout seen = test_.peek(seen_).front();
  if (seen.lostNs > 0 && seen.watchedNs < kLongLookNs) {
    lookOut((kLongLookNs - seen.watchedNs) / 1'000'000);
    seen = test_.peek(seen_).front();
  }
  if (seen.watchedNs > 0)
    test_.measure(telemetry::kOtherWork, thousandthsOf(static_cast<double>(seen.lostNs),
                                                       static_cast<double>(seen.watchedNs)));
  if (const auto users = Meter(test_).sensors().otherUsers())
    test_.measure(telemetry::kOtherUsers, *users);
  if (clockCapMhz_) test_.measure(telemetry::kClockCap, *clockCapMhz_);
  // Linux counts in hundredths of a second, and too few of them say nothing.
  constexpr double kFewestTicks = 100;
  const CpuTicks ticks = cpuTicks();
  if (test_.device().isIntegrated() && ticks.all - ticksAtStart_.all >= kFewestTicks)
    test_.measure(telemetry::kOtherCpuWork, thousandthsOf(ticks.others - ticksAtStart_.others,
                                                          ticks.all - ticksAtStart_.all));
}

}  // namespace gb10
