#pragma once

#include <chrono>
#include <optional>

#include "fixtures/verdict/final_verdict.h"
#include "tools/ctest/ctest_folder.h"
#include "tools/runner/journal_file.h"
#include "tools/runner/supervisor.h"

namespace gb10 {

/// A run like any other, with one journal, but CTest says which probe comes next.
class CtestRun {
 public:
  /// Writes the plan as a journal and as an incomplete report. If the GPU does not work, it writes
  /// the report alone and throws. `selection` has CTest's options that choose tests.
  static void setUp(const CtestFolder& folder, RunSettings settings, const std::string& selection);

  /// Goes on from where the folder's journal ends.
  CtestRun(const CtestFolder& folder, RunSettings settings, std::string selection);

  /// Gives each of the probe's cases one more attempt, and gives a report of those cases.
  Report runEntry(const std::string& probe);
  /// Frees the GPU, and writes a report that says that CTest has not come to its end.
  void pause();
  /// Frees the GPU, writes the last report and gives it. The journal stays if the run stopped.
  Report finish();

 private:
  Report wholeReport() const;
  void saveUnfinished();

  const CtestFolder& folder_;
  Descriptor lock_;
  RunSettings settings_;
  std::string selection_;
  FinalVerdict finalVerdict_;
  JournalFile file_;
  JournalReader journal_;
  std::optional<Supervisor> supervisor_;
  /// Of the first entry that could not go on.
  std::optional<EnvironmentError> firstStop_;
  /// Since when the report has lacked a result.
  std::optional<std::chrono::steady_clock::time_point> unsavedSince_;
};

/// Whether it ran to its end, and each of its cases is unsupported.
bool noneApplies(const Report& entry);

}  // namespace gb10
