#pragma once

#include "reports/report.h"
#include "support/descriptor.h"
#include "support/files.h"
#include "support/process.h"

namespace gb10 {

/// The files of one run of CTest: its report and journal, and the marks that its steps leave.
class CtestFolder {
 public:
  explicit CtestFolder(const Path& folder);

  /// Whoever writes the report or the journal holds this. The server of an interrupted CTest may
  /// still do so when the next one starts.
  [[nodiscard]] Descriptor lock() const;
  /// Forgets the run before, whose report and journal are kept aside.
  void clear() const;
  void begin(bool isOffline) const;
  bool isOffline() const;
  bool wasSetUp() const { return wasSetUp_; }
  Seconds timeSinceSetUp() const;

  /// Notes that CTest has chosen the probe.
  void startEntry(const std::string& probe) const;
  bool hasStarted(const std::string& probe) const;
  bool anEntryStarted() const;

  const Path& root() const { return root_; }
  Path reportPath() const { return root_ / "reports" / "report.json"; }
  Path journalPath() const;
  /// For an entry that CTest runs without the set-up.
  Path loneReportPath(const std::string& probe) const { return work_ / (probe + ".json"); }

 private:
  Path root_;
  Path work_;
  /// By the CTest that started this process.
  bool wasSetUp_;
};

}  // namespace gb10
