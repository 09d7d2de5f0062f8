#include "reports/render/health_html.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "reports/health/figures.h"
#include "reports/health/speed_bands.h"
#include "reports/health/telemetry.h"
#include "reports/render/escape.h"
#include "reports/render/health_text.h"
#include "reports/render/plot.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string text(std::string_view raw) { return escapeMarkup(oneLine(raw, 1000)); }

/// `measurements` may name a cap on the clock, which lowers the bands.
void addBands(Plot& plot, std::string_view figure, const ProductBands* product,
              const Fields& measurements) {
  constexpr std::array kStyles = {"advice", "low", "fault"};
  constexpr std::array kWords = {"advice", "slow", "fails"};
  if (product == nullptr) return;
  for (const Band& band : product->bands) {
    if (!band.isFor(figure)) continue;
    const auto level = static_cast<size_t>(band.level);
    const double limit = product->limitOf(band, measurements);
    plot.zones.push_back(
        {limit, kStyles.at(level),
         fmt::format("{} under {}{}", kWords.at(level), FigureKind::of(figure).text(limit),
                     band.whileNormal.empty() ? "" : " if " + band.whileNormal + " is normal")});
  }
  std::ranges::stable_sort(plot.zones, std::greater(), &Plot::Zone::below);
  if (plot.zones.empty()) plot.note = "No band judges it.";
}

std::string describeBands(const Report& report, const ProductBands* product) {
  if (product == nullptr) return "No bands are recorded for this product.";
  std::string about =
      "A healthy GPU stays above the shaded bands. What is judged is the median, or a slow spell, "
      "with an allowance for other work.";
  if (report.toolVersion != toolVersion())
    about +=
        fmt::format(" These are the bands of gb10-cts {}, and the run was judged by those of {}.",
                    toolVersion(), report.toolVersion);
  return about;
}

std::string plotOfSamples(const CaseResult& result, const std::string& figure,
                          const ProductBands* product) {
  const std::vector<double>& samples = result.samples.at(figure);
  if (samples.empty()) return {};
  const FigureKind& kind = FigureKind::of(figure);
  Plot plot{titleOfFigure(figure), std::string(kind.unit),
            fmt::format("{} in order, median {}", counted(samples.size(), "sample"),
                        kind.text(medianOf(samples)))};
  for (const double sample : samples)
    plot.points.push_back({sample, fmt::format("sample {}", plot.points.size() + 1)});
  addBands(plot, figure, product, result.measurements);
  return plotHtml(plot);
}

std::string plotsOfSoak(const CaseResult& soak, const ProductBands* product) {
  const std::vector<Fields>& timeline = soak.timeline;
  std::string html;
  for (const auto& [name, unit] : {std::pair{telemetry::kClock, "MHz"},
                                   {telemetry::kPower, "W"},
                                   {telemetry::kGpuTemperature, "C"},
                                   {telemetry::kBoardTemperature, "C"},
                                   {telemetry::kAvailableMemory, "MiB"}}) {
    Plot plot{fmt::format("soak: {}", name), unit, counted(timeline.size(), "second")};
    for (const Fields& moment : timeline) {
      if (const auto value = telemetry::numberOf(moment, name))
        plot.points.push_back(
            {*value, fmt::format("{:.0f} s",
                                 telemetry::numberOf(moment, telemetry::kSeconds).value_or(0))});
    }
    if (name == telemetry::kClock) addBands(plot, kSoakClock, product, soak.measurements);
    html += plotHtml(plot);
  }
  return html;
}

}  // namespace

std::string titleOfFigure(const std::string& figure) {
  for (const auto& [names, words] : {std::pair{"sm_clock_*", "GPU clock"},
                                     {"idle_*", "Before any load"},
                                     {"driver_copy_*", "The driver's copy"},
                                     {"read_*", "Reading memory"},
                                     {"copy_*", "Copying memory"},
                                     {"gemv_*", "Matrix times vector"},
                                     {"library_*", "cuBLASLt"},
                                     {"memory_test_*", "Memory test"},
                                     {"mma_*", "Tensor cores"},
                                     {"fp32_*", "Float arithmetic"},
                                     {"launch_latency_*", "Time to launch"},
                                     {"gpu_temperature_*", "GPU temperature"},
                                     {"board_temperature_*", "Board temperature"},
                                     {"power_*", "Power"},
                                     {"pinned_*:*pageable_*:mapped_*", "Host copy"}}) {
    if (matchesFilter(names, figure)) return fmt::format("{} ({})", words, figure);
  }
  return figure;
}

std::string healthHtml(const Report& report) {
  std::string remarks;
  for (const std::string& remark : healthRemarks(report, Advice::kGiven))
    remarks += fmt::format("<li>{}</li>", text(remark));
  if (!report.health)
    return remarks.empty()
               ? ""
               : fmt::format(R"(<section id="health"><h2>Health</h2><ul>{}</ul></section>)",
                             remarks);
  const ProductBands* const product = shippedBandsOf(factOf(report.environment, "device", "name"));
  std::string plots;
  for (const CaseResult& result : report.cases) {
    if (report.probeOf(result).has(Trait::kSoak)) {
      plots += plotsOfSoak(result, product);
      continue;
    }
    for (const auto& [figure, samples] : result.samples)
      plots += plotOfSamples(result, figure, product);
  }
  std::string facts;
  for (const auto& [name, value] : healthFacts(*report.health))
    facts += fmt::format("<dt>{}</dt><dd>{}</dd>", text(name), text(value));
  return fmt::format(
      R"(<section id="health"><h2>Health</h2><p>The GPU's state is {}</p><ul>{}</ul>)"
      R"(<details{}><summary>Plots of each speed</summary><p class="about">{}</p><div class="plots">{}</div></details>)"
      R"(<details><summary>Medians and sensor readings</summary><dl>{}</dl></details></section>)",
      describeHealthState(report.health->state), remarks,
      report.health->state == HealthState::kDegraded ? " open" : "",
      text(describeBands(report, product)), plots, facts);
}

std::string renderSpeedHistory(const std::vector<NightsHealth>& nights) {
  std::map<std::string, std::map<std::string, Plot>> products;
  for (const NightsHealth& night : nights) {
    for (const auto& [figure, value] : night.health.figures) {
      const auto [place, isNew] = products[night.product].try_emplace(
          figure, Plot{figure, std::string(FigureKind::of(figure).unit)});
      place->second.points.push_back({value, night.name, !night.hasJudged(figure)});
    }
  }
  std::string sections;
  for (auto& [product, plots] : products) {
    sections += fmt::format(R"(<h2>{}</h2><div class="plots">)", text(product));
    for (auto& [figure, plot] : plots) {
      constexpr size_t kDateLength = 10;
      plot.across = fmt::format("{}, {} to {}", counted(plot.points.size(), "night"),
                                plot.points.front().label.substr(0, kDateLength),
                                plot.points.back().label.substr(0, kDateLength));
      sections += plotHtml(plot);
    }
    sections += "</div>";
  }
  const Path folder = dataFolder() / "page";
  return fmt::format(fmt::runtime(readFile(folder / "speeds.html")),
                     fmt::arg("style", readFile(folder / "page.css")),
                     fmt::arg("sections", sections));
}

}  // namespace gb10
