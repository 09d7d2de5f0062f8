#include "reports/render/plot.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include <fmt/core.h>

#include "reports/render/escape.h"

namespace gb10 {
namespace {

constexpr double kLeft = 44;
constexpr double kRight = 292;
constexpr double kTop = 8;
constexpr double kBottom = 96;

/// A round number a little above the value.
double topOfScale(double most) {
  if (most <= 0) return 1;
  const double step = std::pow(10, std::floor(std::log10(most))) / 2;
  return std::ceil(1.02 * most / step) * step;
}

/// Of a long series, the least and the greatest of each stretch, so that no dip is lost.
std::vector<size_t> drawnPoints(const Plot& plot) {
  const std::vector<Plot::Point>& points = plot.points;
  constexpr size_t kStretches = 250;
  const size_t length = plot.isSeries ? (points.size() + kStretches - 1) / kStretches : 1;
  std::set<size_t> drawn;
  for (size_t start = 0; start < points.size(); start += length) {
    const auto stretch = std::span(points).subspan(start, std::min(length, points.size() - start));
    const auto [least, most] = std::ranges::minmax_element(stretch, {}, &Plot::Point::value);
    drawn.insert({start + (least - stretch.begin()), start + (most - stretch.begin())});
  }
  return {drawn.begin(), drawn.end()};
}

std::string text(std::string_view raw) { return escapeMarkup(oneLine(raw, 200)); }

}  // namespace

std::string plotHtml(const Plot& plot) {
  if (plot.points.empty()) return {};
  const double top =
      topOfScale(std::max(std::ranges::max(plot.points, {}, &Plot::Point::value).value,
                          plot.zones.empty() ? 0 : plot.zones.front().below));
  const auto heightOf = [&](double value) {
    return kBottom - (kBottom - kTop) * std::max(value, 0.0) / top;
  };
  std::string scale;
  std::string key = text(plot.note);
  for (const Plot::Zone& zone : plot.zones) {
    scale += fmt::format(R"(<rect class="zone {}" x="{}" y="{:.1f}" width="{}" height="{:.1f}"/>)",
                         zone.style, kLeft, heightOf(zone.below), kRight - kLeft,
                         kBottom - heightOf(zone.below));
    key += fmt::format(R"(<span><i class="zone {}"></i>{}</span>)", zone.style, text(zone.label));
  }
  if (!key.empty()) key = fmt::format(R"(<p class="key">{}</p>)", key);
  for (const double value : {0.0, top / 2, top}) {
    scale += fmt::format(R"(<path d="M{} {:.1f}H{}"/><text x="{}" y="{:.1f}">{:.6g}</text>)", kLeft,
                         heightOf(value), kRight, kLeft - 5, heightOf(value) + 3, value);
  }
  if (plot.limit && *plot.limit <= top) {
    scale += fmt::format(
        R"(<path class="limit" d="M{} {:.1f}H{}"><title>limit: {:.6g} {}</title></path>)", kLeft,
        heightOf(*plot.limit), kRight, *plot.limit, text(plot.unit));
  }
  std::string line;
  std::string dots;
  const bool isRoomy = !plot.isSeries && plot.points.size() <= kMostTicks;
  for (const size_t index : drawnPoints(plot)) {
    const Plot::Point& point = plot.points[index];
    const double x = kLeft + (kRight - kLeft) * (static_cast<double>(index) + 0.5) /
                                 static_cast<double>(plot.points.size());
    if (plot.isSeries && !point.isUnreliable)
      line += fmt::format("{:.1f},{:.1f} ", x, heightOf(point.value));
    const char* const style = point.isOdd          ? R"( class="odd")"
                              : point.isUnreliable ? R"( class="hollow")"
                                                   : "";
    dots += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"{}><title>{}: {:.6g} {}</title></circle>)", x,
        heightOf(point.value), isRoomy || point.isOdd ? 3 : 2, style, text(point.label),
        point.value, text(plot.unit));
    if (!point.tick.empty())
      dots +=
          fmt::format(R"(<text class="tick" x="{:.1f}" y="108">{}</text>)", x, text(point.tick));
  }
  const int foot = plot.isSeries ? 110 : 122;
  return fmt::format(
      R"(<figure class="plot"><figcaption>{0} <span class="about">in {1}</span></figcaption>)"
      R"(<svg viewBox="0 0 300 {7}" role="img" aria-label="{0}, {2}">{3}<polyline points="{4}"/>{5}<text x="{6}" y="{8}">{2}</text></svg>{9}</figure>)",
      text(plot.title), text(plot.unit), text(plot.across), scale, line, dots, kRight, foot + 4,
      foot, key);
}

}  // namespace gb10
