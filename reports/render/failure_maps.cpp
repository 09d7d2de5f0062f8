#include "reports/render/failure_maps.h"

#include <set>

#include "reports/render/case_text.h"

namespace gb10 {
namespace {

constexpr size_t kMostValues = 24;

bool wentWrong(const Report& report, const CaseResult& result) {
  return result.verdict == Verdict::kFail || needsALook(report, result);
}

/// One parameter of a probe. Without a name, it stands in where the probe has too few.
struct Parameter {
  std::string name;
  std::map<std::string, size_t> casesByValue;
  std::set<std::string> wrongValues;

  /// The fewer cases share a value with those that went wrong, the more the parameter tells.
  size_t suspects() const {
    size_t count = 0;
    for (const std::string& value : wrongValues) count += casesByValue.at(value);
    return count;
  }

  size_t longestValue() const {
    size_t length = 0;
    for (const auto& [value, count] : casesByValue) length = std::max(length, value.size());
    return length;
  }

  Label labelOf(const CaseResult& result) const {
    if (name.empty()) return {"all"};
    const Value* const value = result.params.find(name);
    if (value == nullptr) return {"not set"};
    if (casesByValue.size() <= kMostValues || wrongValues.contains(value->text()))
      return sizeLabel(*value);
    return {"all others", {UINT64_MAX, 1}};
  }
};

struct Axes {
  Parameter rows;
  Parameter columns;
};

Axes chooseAxes(const Report& report, const std::vector<const CaseResult*>& cases) {
  std::map<std::string, Parameter> byName;
  for (const CaseResult* result : cases) {
    for (const auto& [name, value] : result->params) {
      Parameter& parameter = byName.try_emplace(name, Parameter{name}).first->second;
      ++parameter.casesByValue[value.text()];
      if (wentWrong(report, *result)) parameter.wrongValues.insert(value.text());
    }
  }
  std::vector<Parameter> best;
  for (auto& [name, parameter] : byName) {
    if (!parameter.wrongValues.empty()) best.push_back(std::move(parameter));
  }
  std::ranges::stable_sort(best, {}, [](const Parameter& parameter) {
    return std::pair(parameter.casesByValue.size() == 1, parameter.suspects());
  });
  best.resize(2);
  for (Parameter& parameter : best) {
    // The rest join "all others", whose cells still show the worst of their cases.
    std::set<std::string>& values = parameter.wrongValues;
    if (values.size() > kMostValues)
      values.erase(std::next(values.begin(), kMostValues), values.end());
  }
  // Rows have the room for long labels.
  if (best[0].longestValue() < best[1].longestValue()) std::swap(best[0], best[1]);
  return {std::move(best[0]), std::move(best[1])};
}

}  // namespace

std::vector<Grid> failureMaps(const Report& report) {
  const auto probeOf = [](const CaseResult& result) { return result.fullProbeName(); };
  std::map<std::string, std::vector<const CaseResult*>> casesByProbe;
  for (const CaseResult& result : report.cases) casesByProbe[probeOf(result)].push_back(&result);
  std::map<std::string, Axes> axesByProbe;
  for (const auto& [probe, cases] : casesByProbe) {
    if (std::ranges::any_of(cases, [&](const auto* result) { return wentWrong(report, *result); }))
      axesByProbe[probe] = chooseAxes(report, cases);
  }
  return layOut(report, [&](const CaseResult& result) -> std::optional<Place> {
    const auto found = axesByProbe.find(probeOf(result));
    if (found == axesByProbe.end()) return std::nullopt;
    const auto& [rows, columns] = found->second;
    const auto nameOfAxis = [](const Parameter& axis) {
      return axis.name.empty() ? "cases" : axis.name;
    };
    return Place{{found->first},
                 rows.labelOf(result),
                 columns.labelOf(result),
                 {nameOfAxis(rows), nameOfAxis(columns)}};
  });
}

}  // namespace gb10
