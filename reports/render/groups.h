#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "reports/result.h"

namespace gb10 {

/// Cases with one cause. They belong to a report, which must outlive this.
struct CaseGroup {
  std::string cause;
  /// More about the first case.
  std::string detail;
  std::vector<const CaseResult*> cases;

  /// The id of a single case, or "500 cases of launch/Shape, all with cluster=8".
  std::string subject() const;
};

class CaseGroups {
 public:
  void add(const std::string& cause, const CaseResult& result, std::string_view detail);

  size_t caseCount() const { return caseCount_; }
  /// In the order of their first cases.
  const std::vector<CaseGroup>& all() const { return groups_; }

 private:
  std::vector<CaseGroup> groups_;
  std::unordered_map<std::string, size_t> indexByCause_;
  size_t caseCount_ = 0;
};

/// "launch/Shape, tma/Load and 3 more probes".
std::string listProbes(const std::vector<const CaseResult*>& cases);

/// How a case ended, or nothing if it did not run.
std::string endingOf(const CaseResult& result);

/// "name=value, name=value".
std::string listFields(const Fields& fields);

}  // namespace gb10
