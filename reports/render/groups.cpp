#include "reports/render/groups.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "support/text.h"

namespace gb10 {
namespace {

/// The parameters on which all the cases agree, which often point at the cause.
std::string listSharedParams(const std::vector<const CaseResult*>& cases) {
  std::map<std::string, size_t> counts;
  for (const CaseResult* result : cases) {
    for (const auto& [name, value] : result->params) ++counts[name + '=' + value.text()];
  }
  std::vector<std::string> shared;
  for (const auto& [param, count] : counts) {
    if (count == cases.size()) shared.push_back(param);
  }
  return join(shared, ", ");
}

}  // namespace

std::string listProbes(const std::vector<const CaseResult*>& cases) {
  constexpr size_t kMostNamed = 3;
  std::set<std::string> probes;
  for (const CaseResult* result : cases) probes.insert(result->fullProbeName());
  std::vector<std::string> named(probes.begin(), probes.end());
  if (named.size() <= kMostNamed) return join(named, ", ");
  named.resize(kMostNamed - 1);
  return fmt::format("{} and {} more probes", join(named, ", "), probes.size() - named.size());
}

std::string CaseGroup::subject() const {
  if (cases.size() == 1) return cases.front()->id;
  const std::string shared = listSharedParams(cases);
  return fmt::format("{} cases of {}{}{}", cases.size(), listProbes(cases),
                     shared.empty() ? "" : ", all with ", shared);
}

void CaseGroups::add(const std::string& cause, const CaseResult& result, std::string_view detail) {
  const auto [entry, isNew] = indexByCause_.try_emplace(cause, groups_.size());
  if (isNew) groups_.push_back({cause, std::string(detail)});
  groups_[entry->second].cases.push_back(&result);
  ++caseCount_;
}

std::string endingOf(const CaseResult& result) {
  return result.outcome ? describeEnd(*result.outcome, result.stage, result.cudaError) : "";
}

std::string listFields(const Fields& fields) {
  std::vector<std::string> pieces;
  for (const auto& [name, value] : fields) pieces.push_back(name + '=' + value.text());
  return join(pieces, ", ");
}

}  // namespace gb10
