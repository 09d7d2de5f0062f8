#include "tools/nightly/history.h"

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fnmatch.h>
#include <sys/file.h>

#include "reports/report_file.h"
#include "support/error.h"
#include "support/text.h"
#include "support/text_file.h"

namespace gb10 {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLog = "history.tsv";

std::string nameForNow() {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
  return fmt::format("{:%FT%H%M%S}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                     milliseconds);
}

}  // namespace

std::string_view nameOf(NightStatus status) {
  return std::array{"good", "fail", "bad-input", "incomplete", "busy"}.at(
      static_cast<size_t>(status));
}

int exitStatusOf(NightStatus status) {
  return status == NightStatus::kBusy ? 0 : static_cast<int>(status);
}

History::History(const Path& folder)
    : folder_(folder.string().starts_with('-') ? "." / folder : folder) {
  requireWritable(folder_ / kLog, 0);
  lock_ = Descriptor(open(pathOf("lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (!lock_.isOpen()) throw InputError(fmt::format("cannot write in {}", folder.string()));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw EnvironmentError(fmt::format("another night is running in {}", folder.string()));
  }
}

std::vector<std::string> History::nights() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const Path name = entry.path().filename();
    const bool isNamedSo = fnmatch("20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]T*Z", name.c_str(), 0) == 0;
    if (isNamedSo && entry.is_directory() && !entry.is_symlink()) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::string History::targetOf(const std::string& link) const {
  std::error_code noLink;
  return fs::read_symlink(pathOf(link), noLink);
}

std::optional<Report> History::reportOf(const std::string& night) const {
  try {
    return readReport(pathOf(night) / "report.json");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool History::has(const std::string& name) const {
  return fs::exists(fs::symlink_status(pathOf(name)));
}

std::string History::beginNight() const {
  std::string night = nameForNow();
  while (has(night)) night = nameForNow();
  link("running", night);
  fs::create_directory(pathOf(night));
  // The night may take the machine down.
  fsync(Descriptor(open(folder_.c_str(), O_RDONLY | O_CLOEXEC)).get());
  return night;
}

std::string History::unfinishedNight() const {
  if (!has("running")) return {};
  const std::vector<std::string> all = nights();
  std::string night = targetOf("running");
  if (night.empty() && !all.empty()) night = all.back();
  const bool isRecorded = contains(readFileIfAny(pathOf(kLog)), night + '\t');
  return isRecorded || std::ranges::count(all, night) == 0 ? "" : night;
}

void History::recordNight(const std::string& night, NightStatus status) const {
  link("latest", night);
  if (status == NightStatus::kGood) link("last-good", night);
  std::string log = has(kLog) ? readTextFile(pathOf(kLog)) : "";
  if (!log.empty() && !log.ends_with('\n')) log += '\n';
  writeFileAtomically(pathOf(kLog), fmt::format("{}{}\t{}\t{}\n", log, night, exitStatusOf(status),
                                                nameOf(status)));
  fs::remove_all(pathOf("running"));
}

void History::dropOldNights(size_t keep) const {
  std::vector<std::string> old = nights();
  old.resize(old.size() - std::min(keep, old.size()));
  for (const std::string& night : old) {
    if (night != targetOf("latest") && night != targetOf("last-good"))
      fs::remove_all(pathOf(night));
  }
}

void History::link(const std::string& name, const std::string& night) const {
  const Path fresh = pathOf(name + ".new");
  fs::remove_all(fresh);
  fs::create_directory_symlink(night, fresh);
  // A copy of the history may have a folder in the link's place.
  if (has(name) && targetOf(name).empty()) fs::remove_all(pathOf(name));
  fs::rename(fresh, pathOf(name));
}

}  // namespace gb10
