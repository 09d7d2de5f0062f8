#include "tools/runner/run.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "fixtures/verdict/attempts.h"
#include "fixtures/verdict/final_verdict.h"
#include "reports/redact.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/process.h"
#include "tools/runner/interruption.h"
#include "tools/runner/plan.h"
#include "tools/runner/supervisor.h"

namespace gb10 {
namespace {

/// A journal that no other run may use. If it is empty at the end, it is removed.
class JournalFile {
 public:
  explicit JournalFile(Path path) : path_(std::move(path)) {
    do {
      file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
      if (!file_.isOpen()) fail(std::strerror(errno));
      if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail("another run is using it. Give this one another --report");
      }
    } while (status().st_nlink == 0);
  }
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile() {
    if (status().st_size == 0) unlink(path_.c_str());
  }

  const Path& path() const { return path_; }

  void replace(std::string_view text) const {
    if (ftruncate(file_.get(), 0) != 0 || !file_.writeAll(text)) fail(std::strerror(errno));
  }

 private:
  struct stat status() const {
    struct stat found {};
    fstat(file_.get(), &found);
    return found;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("cannot write {}: {}", path_.string(), cause));
  }

  Path path_;
  Descriptor file_;
};

/// The settings to go on with: the journal's, which any that are given must repeat.
RunSettings settingsToResume(const RunSettings& given, const JournalReader& journal,
                             const Path& path) {
  if (!journal.hasBegun || !journal.hasPlan) {
    throw InputError(fmt::format("--resume: {} holds no unfinished run", path.string()));
  }
  const RunSettings& first = journal.report.settings;
  if (withoutFolders(given) == first) return given;
  const bool namesFiles =
      !(first.ptxas + first.ssmLibrary + first.probeFile + first.knownIssues).empty();
  if (given == RunSettings() && !namesFiles) return first;
  throw InputError(
      "--resume: give the same options as when the run began; its journal's first "
      "line has them");
}

}  // namespace

Report runAndReport(RunSettings settings, const Path& reportPath, bool resume,
                    const Path& captureFolder) {
  const auto start = std::chrono::steady_clock::now();
  catchInterruptions();
  FinalVerdict finalVerdict(settings);
  requireWritable(reportPath, 0);

  // Nothing can lie beside /dev/stdout.
  const TemporaryFolder spare;
  std::error_code ignored;
  const bool isStream =
      std::filesystem::is_other(reportPath, ignored) || reportPath.string().starts_with("/dev/std");
  const JournalFile file(isStream ? spare.path() / "journal" : Path(reportPath) += ".journal");
  std::optional<JournalReader> journal;
  if (resume) {
    journal.emplace(file.path(), addAttempt).catchUp();
    RunSettings first = settingsToResume(settings, *journal, file.path());
    if (first != settings) finalVerdict = FinalVerdict(first);
    settings = std::move(first);
  } else {
    Plan plan = makePlan(settings);
    constexpr uint64_t kBytesOfACase = 2500;
    requireWritable(reportPath, kBytesOfACase * plan.journal.report.cases.size() * settings.repeat);
    file.replace(plan.journalText);
    journal.emplace(std::move(plan.journal)).moveTo(file.path());
  }

  std::string stopReason;
  try {
    stopReason = supervise(settings, file.path(), *journal, captureFolder);
  } catch (const InputError&) {
    if (!resume) file.replace("");
    throw;
  }
  const bool hasNothingToResume = stopReason.empty() || journal->signsOfLife == 0;
  Report report = std::move(journal->report);
  report.stopReason = redacted(stopReason);
  finalVerdict.settle(report);
  report.durationMs = 1000 * Seconds(std::chrono::steady_clock::now() - start).count();
  writeReport(reportPath, report);
  if (hasNothingToResume && !wasInterrupted()) file.replace("");
  return report;
}

}  // namespace gb10
