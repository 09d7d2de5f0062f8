#include "reports/render/chip_html.h"

#include <algorithm>

#include <fmt/format.h>

#include "reports/health/telemetry.h"
#include "reports/render/escape.h"
#include "reports/unit_findings.h"

namespace gb10 {
namespace {

std::string text(std::string_view raw) { return escapeMarkup(oneLine(raw, 1200)); }

/// Those that answered or are faulty. Numbers may have gaps, so one that did neither is known only
/// by the count, and takes the lowest number that is free.
std::set<unsigned> smsToDraw(const Report& report, const UnitFindings& units) {
  constexpr double kMostSms = 1024;
  std::set<unsigned> sms = units.sms;
  for (const UnitFault& fault : units.faulty) sms.insert(fault.sm);
  const double count = telemetry::deviceNumberOf(report, "multiprocessors").value_or(0);
  for (unsigned sm = 0; static_cast<double>(sms.size()) < std::min(count, kMostSms); ++sm)
    sms.insert(sm);
  return sms;
}

std::string quarterHtml(const UnitFindings& units, unsigned sm, unsigned quarter) {
  const auto fault = std::ranges::find_if(units.faulty, [&](const UnitFault& each) {
    return each.sm == sm && each.quarter.value_or(quarter) == quarter;
  });
  if (fault != units.faulty.end())
    return fmt::format(R"(<span class="quarter fail" title="{}: faulty">&times;</span>)",
                       describeUnit(*fault));
  const bool isCleared = units.sms.contains(sm) && units.isComplete && units.unexplained == 0;
  return fmt::format(R"(<span class="quarter {}" title="SM {}, quarter {}: {}">{}</span>)",
                     isCleared ? "works" : "not_run", sm, quarter,
                     isCleared ? "agrees" : "not cleared", isCleared ? "" : "?");
}

}  // namespace

std::string chipHtml(const Report& report) {
  const std::optional<UnitFindings> units = unitFindingsOf(report);
  if (!units) return {};
  std::string map;
  for (const unsigned sm : smsToDraw(report, *units)) {
    map += fmt::format(R"(<div class="sm"><b>{}</b>)", sm);
    for (unsigned quarter = 0; quarter < kQuartersOfSm; ++quarter)
      map += quarterHtml(*units, sm, quarter);
    map += "</div>";
  }
  std::string faults;
  for (const UnitFault& fault : units->faulty)
    faults += fmt::format("<li>{}.</li>", text(describeFault(fault)));
  return fmt::format(
      R"(<section id="chip"><h2>The chip</h2><p class="about">A box is one multiprocessor (SM), by its number, )"
      R"(which does not say where it lies. Its squares are its four quarters, each of 32 lanes. Green agrees with )"
      R"(the others, &times; is faulty, and ? was not cleared.</p><div class="chip">{}</div><ul>{}</ul></section>)",
      map, faults);
}

}  // namespace gb10
