#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace gb10 {

/// What a run showed about one feature.
struct Capability {
  enum class Status { kWorks, kWorksThroughDriverRoutine, kNotProvoked, kRefused, kWrong, kNotRun };

  std::string feature;
  Status status = Status::kNotRun;
  /// For kRefused.
  std::optional<Stage> stage;
  size_t cases = 0;
  /// The cases whose output came back right.
  size_t checked = 0;
  /// Those whose output is wrong just as an erratum says.
  size_t errata = 0;
  /// The checked cases that are no evidence; see provocation.h.
  size_t notProvoked = 0;

  /// Every case that got so far was refused just as is expected of this GPU.
  bool isAbsentAsExpected = false;

  /// "works", "works, with an erratum in 2 cases", "refused at compile".
  std::string text() const;
  /// The same, and whether a refusal is normal.
  std::string textWithNote() const;
};

std::string_view nameOf(Capability::Status status);

/// Whether one of the case's images imports a __cuda_syscall_* routine.
bool usesDriverRoutine(const Report& report, const CaseResult& result);

/// A row for each feature that the cases name, in their order. A sabotage run has none.
std::vector<Capability> capabilitiesOf(const Report& report);

}  // namespace gb10
