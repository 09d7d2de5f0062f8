#pragma once

#include "reports/report.h"
#include "support/files.h"

namespace gb10 {

/// The files of one run of CTest. Set-up writes the plan, each probe's entry writes a report of its
/// own, and the plan is filled with them to give reports/report.json.
class CtestFolder {
 public:
  explicit CtestFolder(const Path& folder);

  /// Forgets the run before, whose report is kept aside.
  void clear() const;
  void begin(const Report& plan) const;
  bool isOffline() const;
  bool wasSetUp() const { return wasSetUp_; }

  /// Notes that CTest has chosen the probe, and gives the path of its report.
  Path startEntry(const std::string& probe) const;
  /// CTest may stop after any entry without the merge. This keeps the report up to date: at once
  /// from the first bad entry on, and until then every few seconds, since a merge takes a while.
  void endEntry(bool wentWell) const;

  /// Writes the report and gives it. Throws InputError unless this CTest ran the set-up.
  Report merge() const;
  bool anEntryStarted() const;
  Path reportPath() const { return root_ / "reports" / "report.json"; }

 private:
  Report fillPlanWithParts() const;
  Path partPath(const std::string& probe, const char* kind) const { return work_ / (probe + kind); }

  Path root_;
  Path work_;
  /// By the CTest that started this process.
  bool wasSetUp_;
};

}  // namespace gb10
