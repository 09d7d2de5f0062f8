// Fills page/page.html with its header, scripts and data. The scripts put text from the report into
// text nodes alone, so the one way out of the data is through its own element: see pageData().

#include <fmt/core.h>

#include "reports/redact.h"
#include "reports/render/case_text.h"
#include "reports/render/chip_html.h"
#include "reports/render/escape.h"
#include "reports/render/health_html.h"
#include "reports/render/html_data.h"
#include "reports/render/render.h"
#include "support/files.h"
#include "support/text.h"

namespace gb10 {
namespace {

std::string markup(std::string_view text) { return escapeMarkup(oneLine(text, 200)); }

/// The versions that a maintainer asks for first.
std::string versionsHtml(const Report& report) {
  std::string html;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) html += fmt::format("<span>{} <b>{}</b></span> ", label, markup(value));
  };
  const auto tool = [&](std::string_view name) {
    return factOf(report.environment, "toolkit", name);
  };
  add("Machine", report.settings.label);
  add("Driver", factOf(report.environment, "driver", "version"));
  add("CUDA toolkit (NVRTC)", tool("nvrtc"));
  if (tool("ptxas") != tool("nvrtc")) add("ptxas", tool("ptxas"));
  add("Target", tool("target"));
  return html;
}

std::string joinFiles(const Path& folder, std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) text += readFile(folder / name);
  return text;
}

}  // namespace

std::string renderHtml(const Report& report, ReportPlace place) {
  place.path = publicPath(place.path);
  const Path folder = dataFolder() / "page";
  const Summary summary = summaryOf(report, place);
  const std::string details = fmt::format(
      "{} in {:.1f} s. Started {}, seed {}, gb10-cts {}.", counted(report.cases.size(), "case"),
      report.durationMs / 1000, report.startedAt, report.settings.seed, report.toolVersion);
  return fmt::format(
      fmt::runtime(readFile(folder / "page.html")), fmt::arg("badge", summary.badge),
      fmt::arg("badge_style", styleOf(summary.tone)),
      fmt::arg("device", markup(describeDevice(report))),
      fmt::arg("versions", versionsHtml(report)), fmt::arg("details", markup(details)),
      fmt::arg("chip", chipHtml(report)), fmt::arg("health", healthHtml(report)),
      fmt::arg("style", joinFiles(folder, {"page.css", "report.css"})),
      fmt::arg("data", pageData(report, summary)),
      fmt::arg("script",
               joinFiles(folder,
                         {"words.js", "model.js", "elements.js", "instructions.js", "statement.js",
                          "search.js", "view.js", "address.js", "cases.js", "overview.js",
                          "compiler.js", "findings.js", "capabilities.js", "maps.js", "page.js"})));
}

}  // namespace gb10
