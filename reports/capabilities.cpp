#include "reports/capabilities.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/provocation.h"
#include "support/text.h"

namespace gb10 {
namespace {

using Status = Capability::Status;

Status statusOf(const Report& report, const CaseResult& result) {
  if (!result.outcome || result.verdict == Verdict::kNotRun) return Status::kNotRun;
  if (result.outcome == Outcome::kRefused) return Status::kRefused;
  if (result.outcome != Outcome::kOk) return Status::kWrong;
  if (result.stage != Stage::kCompare) return Status::kNotRun;
  if (wasNotProvoked(result)) return Status::kNotProvoked;
  return usesDriverRoutine(report, result) ? Status::kWorksThroughDriverRoutine : Status::kWorks;
}

/// The weightiest case speaks for its feature. A form that is known to be absent must not hide
/// the forms that work, but any other refusal does.
int weightOf(Status status, const CaseResult& result) {
  const bool unexpected = result.verdict == Verdict::kFail ||
                          result.verdict == Verdict::kKnownIssue || result.agrees == false;
  switch (status) {
    // An erratum is counted beside the forms that work.
    case Status::kWrong: return result.erratum.empty() ? 6 : 1;
    case Status::kRefused: return unexpected ? 5 : 1;
    case Status::kWorksThroughDriverRoutine: return 4;
    case Status::kWorks: return 3;
    case Status::kNotProvoked: return 2;
    default: return 0;
  }
}

}  // namespace

bool usesDriverRoutine(const Report& report, const CaseResult& result) {
  return std::ranges::any_of(result.images, [&](const std::string& hash) {
    const auto image = report.images.find(hash);
    return image != report.images.end() && !image->second.syscallImports.empty();
  });
}

std::string_view nameOf(Status status) {
  switch (status) {
    case Status::kWorks: return "works";
    case Status::kWorksThroughDriverRoutine: return "works_through_driver_routine";
    case Status::kNotProvoked: return "not_provoked";
    case Status::kRefused: return "refused";
    case Status::kWrong: return "wrong";
    default: return "not_run";
  }
}

std::string Capability::text() const {
  std::string words(nameOf(status));
  if (status == Status::kWorksThroughDriverRoutine) words = "works through a driver routine";
  if (status == Status::kNotRun) words = "not run";
  if (status == Status::kRefused && stage) words = fmt::format("refused at {}", nameOf(*stage));
  if (status == Status::kNotProvoked) {
    words = "not provoked";
  } else if (notProvoked > 0) {
    words += fmt::format(", but not provoked in {}", counted(notProvoked, "case"));
  }
  if (errata == 0) return words;
  return fmt::format("{}, with an erratum in {}", words, counted(errata, "case"));
}

std::string Capability::textWithNote() const {
  if (status != Status::kRefused) return text();
  return text() + (isAbsentAsExpected ? ": normal for this GPU" : ": NOT as expected");
}

std::vector<Capability> capabilitiesOf(const Report& report) {
  std::vector<Capability> rows;
  if (report.settings.sabotage) return rows;
  std::vector<int> weights;
  std::map<std::string_view, size_t> rowOf;
  for (const CaseResult& result : report.cases) {
    // An illegal request says nothing of the feature.
    if (result.feature.empty() || (result.expectation && result.expectation->illegal)) continue;
    const auto [place, isNew] = rowOf.emplace(result.feature, rows.size());
    if (isNew) {
      rows.push_back({.feature = result.feature});
      weights.push_back(0);
    }
    Capability& row = rows[place->second];
    const Status status = statusOf(report, result);
    ++row.cases;
    if (!result.erratum.empty()) ++row.errata;
    if (status == Status::kWorks || status == Status::kWorksThroughDriverRoutine ||
        status == Status::kNotProvoked) {
      ++row.checked;
    }
    if (status == Status::kNotProvoked) ++row.notProvoked;
    if (const int weight = weightOf(status, result); weight > weights[place->second]) {
      weights[place->second] = weight;
      row.status = status;
      row.isAbsentAsExpected = status == Status::kRefused && weight == 1;
      row.stage = status == Status::kRefused ? result.stage : std::nullopt;
    }
  }
  return rows;
}

}  // namespace gb10
