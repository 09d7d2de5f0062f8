#include "reports/health/speed_history.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "reports/from_json.h"
#include "reports/health/figures.h"
#include "reports/health/telemetry.h"
#include "reports/to_json.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// The median of so many nights is steady enough to be held to half the noise of one.
constexpr size_t kWindow = 5;

using Nights = std::vector<const Health*>;

Nights quietNightsSinceAccepted(const std::vector<NightsHealth>& nights) {
  Nights quiet;
  for (const NightsHealth& night : nights) {
    if (night.product != nights.back().product) continue;
    if (night.isAccepted) quiet.clear();
    if (night.health.state != HealthState::kBusy) quiet.push_back(&night.health);
  }
  return quiet;
}

std::vector<double> seriesOf(const std::string& figure, const Nights& nights) {
  std::vector<double> series;
  for (const Health* const night : nights) {
    if (night->figures.contains(figure)) series.push_back(night->figures.at(figure));
  }
  return series;
}

/// Of the window that ends just before `end`, or of as much of it as there is.
double medianUpTo(const std::vector<double>& series, size_t end) {
  const auto window = std::span(series).first(end).last(std::min(end, kWindow));
  return medianOf({window.begin(), window.end()});
}

/// The fastest window of at least `fewest` nights, for each of tonight's figures.
Health bestHeld(const Nights& past, const Health& tonight, size_t fewest) {
  Health best;
  for (const auto& [figure, ignored] : tonight.figures) {
    const FigureKind& kind = FigureKind::of(figure);
    const std::vector<double> series = seriesOf(figure, past);
    std::vector<double> noises;
    for (const Health* const night : past) noises.push_back(noiseOf(*night, figure));
    if (!noises.empty()) best.noise[figure] = medianOf(noises);
    for (size_t end = fewest; end <= series.size(); ++end) {
      const double median = medianUpTo(series, end);
      double& kept = best.figures.try_emplace(figure, median).first->second;
      if (kind.speed(median) > kind.speed(kept)) kept = median;
    }
  }
  // Other processes excuse a fall only if the machine has never been at its best beside so many.
  std::optional<double> users;
  for (const Health* const night : past) {
    if (diffSpeeds(best, *night).slower.empty())
      users = std::max(users, telemetry::numberOf(night->telemetry, telemetry::kOtherUsers));
  }
  if (users) best.telemetry.set(telemetry::kOtherUsers, *users);
  return best;
}

}  // namespace

SpeedDiff diffWithPast(const std::vector<NightsHealth>& nights) {
  const Health& tonight = nights.at(nights.size() - 1).health;
  if (tonight.state == HealthState::kBusy) return diffSpeeds({}, tonight);
  const Nights quiet = quietNightsSinceAccepted(nights);
  const Nights past(quiet.begin(), quiet.end() - 1);
  SpeedDiff diff = diffSpeeds(bestHeld(past, tonight, 1), tonight);
  if (!diff.slower.empty() || !diff.whyNotCompared.empty()) return diff;

  // A slide has ended once tonight is back at the mark.
  Health lately = tonight;
  for (auto& [figure, value] : lately.figures) {
    const FigureKind& kind = FigureKind::of(figure);
    const std::vector<double> series = seriesOf(figure, quiet);
    const double median = medianUpTo(series, series.size());
    if (kind.speed(median) > kind.speed(value)) value = median;
  }
  const SpeedDiff slide = diffSpeeds(bestHeld(past, tonight, kWindow), lately, 0.5);
  for (const std::string& line : slide.slower)
    diff.slower.push_back(fmt::format("{}, over the last {} quiet nights", line, kWindow));
  diff.whyNotCompared = slide.whyNotCompared;
  return diff;
}

std::vector<NightsHealth> readSpeedHistory(const std::string& path) {
  const JsonReader root = JsonReader::open(path, uint64_t{256} << 20);
  root.at("format_version").integer(1, 1);
  std::vector<NightsHealth> nights;
  for (const JsonReader& night : root.at("nights").items()) {
    nights.push_back({night.at("night").text(), night.at("product").text(),
                      night.booleanOr("accepted", false), readHealth(night)});
  }
  return nights;
}

void writeSpeedHistory(const std::string& path, const std::vector<NightsHealth>& nights) {
  std::vector<std::string> lines;
  for (const NightsHealth& night : nights) {
    Json object = {
        {"night", night.name}, {"product", night.product}, {"accepted", night.isAccepted}};
    object.update(toJson(night.health));
    object.erase("notes");
    lines.push_back(jsonLine(object));
  }
  writeFileAtomically(
      path, fmt::format("{{\"format_version\": 1, \"nights\": [\n{}\n]}}\n", join(lines, ",\n")));
}

}  // namespace gb10
