#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/report.h"
#include "support/descriptor.h"
#include "support/files.h"

namespace gb10 {

/// The first four are in the order of their exit statuses. A busy night would be good, but other
/// work kept its speeds from being judged.
enum class NightStatus { kGood, kFail, kBadInput, kIncomplete, kBusy };
int exitStatusOf(NightStatus status);
std::string_view nameOf(NightStatus status);

/// The folder in which the nights are kept. Each change is whole or absent after a kill. Throws
/// InputError if it cannot be written.
class History {
 public:
  /// Takes its lock. Throws EnvironmentError if another night holds that.
  explicit History(const Path& folder);

  Path pathOf(const std::string& name) const { return folder_ / name; }
  /// The names of the nights' folders, oldest first.
  std::vector<std::string> nights() const;
  /// Where a link such as "last-good" leads. Empty if it is absent, or a copy made it a folder.
  std::string targetOf(const std::string& link) const;
  /// Nothing if the night left none that can be read. It was then recorded as bad.
  std::optional<Report> reportOf(const std::string& night) const;
  bool has(const std::string& name) const;

  std::string beginNight() const;
  /// The night that was begun and never recorded, or empty.
  std::string unfinishedNight() const;
  void recordNight(const std::string& night, NightStatus status) const;
  void dropOldNights(size_t keep) const;

 private:
  void link(const std::string& name, const std::string& night) const;

  Path folder_;
  Descriptor lock_;
};

}  // namespace gb10
