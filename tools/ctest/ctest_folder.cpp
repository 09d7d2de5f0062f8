#include "tools/ctest/ctest_folder.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

#include "support/error.h"
#include "support/text.h"
#include "tools/ctest/ctest_process.h"
#include "tools/runner/journal_file.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwner = "ctest";
constexpr const char* kOfflineMark = "offline";
constexpr const char* kStarted = ".started";

}  // namespace

CtestFolder::CtestFolder(const Path& folder)
    : root_(fs::canonical(folder)),
      work_(root_ / "Testing" / "gb10-cts"),
      wasSetUp_(readFileIfAny(work_ / kOwner) == ctestIdentity()) {}

Descriptor CtestFolder::lock() const {
  Descriptor folder(open(root_.c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  return folder;
}

void CtestFolder::clear() const {
  // Under --repeat the set-up runs several times, and the report is then this run's own.
  if (wasSetUp_ && !anEntryStarted()) return;
  if (fs::exists(reportPath()) &&
      !contains(asText(MappedFile(reportPath()).bytes()), "\"gb10-cts\"")) {
    throw InputError(reportPath().string() +
                     " is not a report of gb10-cts, and would be replaced. Move it away");
  }
  fs::remove_all(work_);
  fs::create_directories(work_);
  for (const Path& file : {reportPath(), journalPath()}) {
    if (fs::exists(file)) fs::rename(file, work_ / ("previous-" + file.filename().string()));
  }
}

void CtestFolder::begin(bool isOffline) const {
  if (isOffline) writeFileAtomically(work_ / kOfflineMark, "");
  writeFileAtomically(work_ / kOwner, ctestIdentity());
}

bool CtestFolder::isOffline() const { return fs::exists(work_ / kOfflineMark); }

Seconds CtestFolder::timeSinceSetUp() const {
  return fs::file_time_type::clock::now() - fs::last_write_time(work_ / kOwner);
}

void CtestFolder::startEntry(const std::string& probe) const {
  writeFileAtomically(work_ / (probe + kStarted), "", Durability::kUnsynced);
}

bool CtestFolder::hasStarted(const std::string& probe) const {
  return fs::exists(work_ / (probe + kStarted));
}

bool CtestFolder::anEntryStarted() const {
  return std::ranges::any_of(fs::recursive_directory_iterator(work_), [](const auto& entry) {
    return entry.path().extension() == kStarted;
  });
}

Path CtestFolder::journalPath() const { return JournalFile::beside(reportPath()); }

}  // namespace gb10
