// Fills page/page.html with the data that page/page.js shows. The script puts text from the report
// into text nodes alone, so the one way out of the data is through its own element: see
// jsonString().

#include <unordered_map>

#include <fmt/core.h>

#include "reports/capabilities.h"
#include "reports/render/case_text.h"
#include "reports/render/charts.h"
#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "reports/render/health_html.h"
#include "reports/render/render.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

template <class Range, class Write>
std::string arrayOf(const Range& items, Write write) {
  std::string json = "[";
  for (const auto& item : items) {
    if (json.size() > 1) json += ',';
    json += write(item);
  }
  return json + ']';
}

std::string textArray(const std::vector<std::string>& texts) { return arrayOf(texts, jsonString); }

/// Receipts and expectations repeat in thousands of cases, so each text stands once.
class TextTable {
 public:
  size_t indexOf(std::string_view text) {
    const auto [entry, isNew] = indexes_.try_emplace(std::string(text), texts_.size());
    if (isNew) texts_.push_back(entry->first);
    return entry->second;
  }

  std::string json() const { return arrayOf(texts_, jsonString); }

 private:
  std::unordered_map<std::string, size_t> indexes_;
  std::vector<std::string_view> texts_;
};

std::string caseJson(const Report& report, const CaseResult& result, TextTable& texts) {
  std::string json = fmt::format(
      "[{},{},{},{},{},{}", static_cast<int>(shadeOf(report, result)), texts.indexOf(result.id),
      texts.indexOf(result.suite + '/' + result.probe), texts.indexOf(result.feature),
      texts.indexOf(nameOf(result.verdict)), texts.indexOf(report.replayCommand(result)));
  for (const auto& [label, value] : evidenceOf(report, result)) {
    json += fmt::format(",{},{}", texts.indexOf(label), texts.indexOf(value));
  }
  return json + ']';
}

std::string gridJson(const Grid& grid) {
  const auto cellJson = [](const auto& entry) {
    const auto& [place, cell] = entry;
    return fmt::format("[{},{},{},{}]", place.first, place.second, static_cast<int>(cell.shade),
                       arrayOf(cell.cases, [](size_t index) { return std::to_string(index); }));
  };
  return fmt::format(R"({{"title":{},"rows":{},"columns":{},"notes":{},"cells":{}}})",
                     jsonString(grid.title), textArray(grid.rows), textArray(grid.columns),
                     textArray(grid.notes), arrayOf(grid.cells, cellJson));
}

std::string chartJson(const Chart& chart) {
  return fmt::format(R"({{"name":{},"title":{},"about":{},"grids":{}}})", jsonString(chart.name),
                     jsonString(chart.title), jsonString(chart.about),
                     arrayOf(chart.grids, gridJson));
}

std::string capabilityJson(const Capability& row) {
  return textArray({row.feature, std::string(nameOf(row.status)), row.text(),
                    std::to_string(row.checked), std::to_string(row.cases)});
}

std::string pageData(const Report& report) {
  const auto sectionJson = [](const auto& section) {
    const auto factJson = [](const Fields::Entry& fact) {
      return textArray({fact.first, fact.second.text()});
    };
    return fmt::format("[{},{}]", jsonString(section.first), arrayOf(section.second, factJson));
  };
  const auto probeJson = [](const auto& probe) {
    return textArray({probe.first, probe.second.about, probe.second.source});
  };
  TextTable texts;
  const std::string cases = arrayOf(
      report.cases, [&](const CaseResult& result) { return caseJson(report, result, texts); });
  return fmt::format(R"({{"caveats":{},"environment":{},"capabilities":{},"charts":{},)"
                     R"("probes":{},"cases":{},"texts":{}}})",
                     textArray(caveatsOf(report)), arrayOf(report.environment, sectionJson),
                     arrayOf(capabilitiesOf(report), capabilityJson),
                     arrayOf(chartsOf(report), chartJson), arrayOf(report.probes, probeJson), cases,
                     texts.json());
}

}  // namespace

std::string renderHtml(const Report& report) {
  const Path folder = dataFolder() / "page";
  const std::string details = fmt::format(
      "{}. {:.1f} s, started {}, seed {}, gb10-cts {}.", describeCounts(report),
      report.durationMs / 1000, report.startedAt, report.settings.seed, report.toolVersion);
  return fmt::format(
      fmt::runtime(readFile(folder / "page.html")), fmt::arg("verdict", nameOf(report.verdict())),
      fmt::arg("device", escapeMarkup(oneLine(describeDevice(report), 200))),
      fmt::arg("details", escapeMarkup(oneLine(details, 400))),
      fmt::arg("health", healthHtml(report)), fmt::arg("style", readFile(folder / "page.css")),
      fmt::arg("data", pageData(report)), fmt::arg("script", readFile(folder / "page.js")));
}

}  // namespace gb10
