// Proposes bands for golden/health.json, at the shares that those of the H100 and the H200 have.

#include <algorithm>

#include <fmt/core.h>

#include "reports/health/figures.h"
#include "reports/health/other_work.h"
#include "reports/health/speed_bands.h"
#include "reports/health/telemetry.h"
#include "reports/render/escape.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tools/propose_golden/proposal.h"

namespace gb10 {
namespace {

using Level = Band::Level;
using telemetry::numberOf;

struct Rule {
  Level level;
  std::string_view levelName;
  int percent;
  std::string_view figures;
  std::string_view meaning;
  std::string_view remedy;
};

/// The host's figures say little of the GPU, and those after idling have their namesakes' bands.
constexpr Rule kRules[] = {
    {Level::kFault, "fault", 50,
     "sm_clock_mhz:fp32_*:mma_*:read_*:gemv_*:copy_*:driver_copy_*:memory_test_*",
     "That is under half of what this product gives.",
     "Check its cooling, its supply and its clocks. If you capped the clock yourself, set "
     "GB10_CTS_CLOCK_CAP_MHZ to the cap."},
    {Level::kLow, "low", 75, "sm_clock_mhz:fp32_*:mma_*", "",
     "Check its cooling and power limit. If you capped the clock yourself, set "
     "GB10_CTS_CLOCK_CAP_MHZ to the cap."},
    {Level::kLow, "low", 85, "read_*:gemv_*:copy_*", "", "Check its cooling and memory clock."},
    {Level::kAdvice, "advice", 50, "library_*",
     "If the other speeds are normal, cuBLASLt has chosen a slow kernel.",
     "Try another release of cuBLAS."}};

/// Why this run's speeds cannot stand for the product's.
std::string objectionTo(const Report& report) {
  const Health& health = *report.health;
  if (health.state >= HealthState::kBusy)
    return fmt::format("the GPU was {}", nameOf(health.state));
  if (OtherWork(health.telemetry).isHeavy() ||
      numberOf(health.telemetry, telemetry::kOtherUsers) > 0)
    return "another process had the GPU";
  if (numberOf(health.telemetry, telemetry::kClockCap)) return "the clock was capped";
  if (telemetry::wasHeldDown(health.telemetry))
    return "the clock was held down for " + health.telemetry.at(telemetry::kThrottleReasons).text();
  if (!health.figures.contains(std::string(telemetry::kClock))) return "the clock was not measured";
  return {};
}

std::string bandFor(const Rule& rule, const std::vector<std::string>& limits,
                    const std::string& source) {
  return fmt::format(
      "\n        {{\"level\": \"{}\", \"below\": {{{}}},{}\n         \"remedy\": {},\n         "
      "\"source\": {}}}",
      rule.levelName, join(limits, ", "),
      rule.meaning.empty() ? ""
                           : fmt::format("\n         \"meaning\": {},", jsonString(rule.meaning)),
      jsonString(rule.remedy), jsonString(fmt::format("{}% of {}", rule.percent, source)));
}

/// The place just after the bracket that opens the value of `key`, from `start` on.
size_t insideOf(const std::string& text, const std::string& key, size_t start = 0) {
  const size_t bracket = text.find_first_of("[{", text.find(jsonString(key) + ':', start));
  if (bracket == text.npos) throw InputError(fmt::format("health.json has no key {}", key));
  return bracket + 1;
}

}  // namespace

void proposeSpeeds(const Report& report, const Path& golden, const std::string& source,
                   Proposal& proposal) {
  if (!report.health) return;
  if (const std::string objection = objectionTo(report); !objection.empty()) {
    proposal.leftOut.push_back("speeds: " + objection);
    return;
  }
  const std::string name = factOf(report.environment, "device", "name");
  std::map<std::string, ProductBands> products = readBands(golden / "health.json");
  const bool isKnown = products.contains(name);
  const std::vector<Band>& known = products[name].bands;
  std::vector<std::string> bands;
  for (const Rule& rule : kRules) {
    std::vector<std::string> limits;
    for (const auto& [figure, value] : report.health->figures) {
      if (!matchesFilter(rule.figures, figure) || value <= 0) continue;
      const FigureKind& kind = FigureKind::of(figure);
      const auto held = std::ranges::find_if(known, [&](const Band& band) {
        return band.figure == figure && band.level == rule.level && band.whileNormal.empty();
      });
      // One machine does not overrule what others have shown.
      if (held != known.end()) continue;
      const double limit = value * rule.percent / 100;
      limits.push_back(fmt::format("{}: {:.{}f}", jsonString(figure), limit, limit < 10 ? 2 : 0));
      proposal.taken.push_back(fmt::format("speed {}: {} measured, {} below {}", figure,
                                           kind.text(value), rule.levelName, kind.text(limit)));
    }
    if (!limits.empty()) bands.push_back(bandFor(rule, limits, source));
  }
  if (isKnown) proposal.leftOut.emplace_back("speeds that have a band for this product already");
  if (bands.empty()) return;
  // The rest of the text stays as it is, so that the change is small to review.
  std::string text = readTextFile(golden / "health.json");
  if (isKnown) {
    text.insert(insideOf(text, "bands", insideOf(text, name)), join(bands, ",") + ',');
  } else {
    text.insert(
        insideOf(text, "products"),
        fmt::format("\n    {}: {{\n      \"usual_clock_mhz\": {:.0f},\n      \"bands\": "
                    "[{}\n      ]\n    }},",
                    jsonString(name), report.health->figures.at(std::string(telemetry::kClock)),
                    join(bands, ",")));
  }
  proposal.files["health.json"] = text;
}

}  // namespace gb10
