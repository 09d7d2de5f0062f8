#include "tools/nightly/baseline.h"

#include <set>

#include <fmt/core.h>

#include "reports/diff/diff.h"
#include "reports/report_file.h"

namespace gb10 {
namespace {

Path pathFor(const History& history, const Report& tonight) {
  return history.pathOf(fmt::format("baseline-{:016x}.json.gz", stableHash(productOf(tonight))));
}

}  // namespace

Baseline::Baseline(const History& history, const std::string& night, const Report& tonight)
    : path_(pathFor(history, tonight)) {
  if (std::filesystem::exists(path_)) {
    report_ = readReport(path_);
    return;
  }
  std::string since;
  if (history.has("last-good")) {
    const Report good = readReport(history.pathOf("last-good") / "report.json");
    if (productOf(good) == productOf(tonight)) {
      absorb(good);
      since = good.startedAt;
    }
  }
  for (const std::string& earlier : history.nights()) {
    if (earlier == night) continue;
    const std::optional<Report> report = history.reportOf(earlier);
    if (report && productOf(*report) == productOf(tonight) && report->startedAt >= since)
      absorb(*report);
  }
}

void Baseline::absorb(const Report& night) {
  std::set<std::string_view> leftOut;
  std::map<std::string, CaseResult> cases;
  Report next = night;
  if (report_) {
    const ReportDiff diff = diffReports(*report_, night);
    for (const Change change : {Change::kRegression, Change::kNotRun}) {
      for (const CaseGroup& group : diff.of(change).all()) {
        for (const CaseResult* result : group.cases) leftOut.insert(result->id);
      }
    }
    // The driver and the toolkit under which a case regressed must go on showing as the change.
    if (!leftOut.empty()) next = *report_;
    next.probes.insert(night.probes.begin(), night.probes.end());
    next.probes.insert(report_->probes.begin(), report_->probes.end());
    for (const CaseResult& result : report_->cases) cases.emplace(result.id, result);
  }
  for (const CaseResult& result : night.cases) {
    if (result.verdict != Verdict::kNotRun && !night.wasDisturbed(result) &&
        !leftOut.contains(result.id))
      cases.insert_or_assign(result.id, result);
  }
  if (cases.empty()) return;
  next.stopReason.clear();
  next.images.clear();
  next.health.reset();
  next.cases.clear();
  for (auto& [id, result] : cases) next.cases.push_back(std::move(result));
  report_ = std::move(next);
}

void Baseline::advance(const Report& tonight) {
  absorb(tonight);
  if (report_) writeReport(path_, *report_);
}

void Baseline::accept(const History& history, const Report& tonight) {
  writeReport(pathFor(history, tonight), tonight);
}

}  // namespace gb10
