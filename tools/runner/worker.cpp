#include "tools/runner/worker.h"

#include <algorithm>
#include <csignal>

#include <fcntl.h>
#include <fmt/core.h>

#include "support/error.h"
#include "support/files.h"
#include "support/redaction.h"
#include "support/text.h"
#include "tools/runner/deadline.h"
#include "tools/runner/interruption.h"

namespace gb10 {
namespace {

constexpr Seconds kPollInterval{0.005};
/// An interrupted worker gets this long to end its case, which --resume would otherwise leave out.
constexpr Seconds kGrace{2};
/// The report of an interrupted run needs a plan, which is soon made unless nvcc is at work.
constexpr Seconds kGraceOfPlan{1.5};

/// GoogleTest's variables could leave cases out, repeat them or write files. Shuffling is harmless.
ProcessOptions workerOptions(const Path& folder) {
  // A worker that is killed cannot remove its own temporary files.
  ProcessOptions options{.environment = {{"TMPDIR", folder}}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::string name(setting.substr(0, setting.find('=')));
    if (name.starts_with("GTEST_") && name != "GTEST_SHUFFLE" && name != "GTEST_RANDOM_SEED") {
      options.environment[name] = std::nullopt;
    }
  }
  for (const char* const name : {"TESTBRIDGE_TEST_ONLY", "XML_OUTPUT_FILE"}) {
    options.environment[name] = std::nullopt;
  }
  return options;
}

/// Whole lines only, so that redaction sees whole paths.
std::string lastLinesOf(const Path& log) {
  constexpr size_t kMostBytes = 600;
  const MappedFile file(log);
  std::string_view text = trimmed(asText(file.bytes()));
  if (text.size() > kMostBytes) {
    text.remove_prefix(std::min(text.find('\n', text.size() - kMostBytes), text.size()));
  }
  return std::string(trimmed(text));
}

}  // namespace

std::string WorkerEnd::describe() const {
  const std::string text =
      timedOut() ? "the worker missed its deadline" : "the worker ended with " + status.describe();
  return lastWords.empty() ? text : fmt::format("{}, after it printed: {}", text, lastWords);
}

bool Worker::isWaiting() { return child_ && !child_->wait(Seconds(0)); }

WorkerEnd Worker::serve(const WorkerRequest& request, JournalReader& journal,
                        const std::function<void()>& onProgress) {
  const Path log = folder_.path() / "output";
  // Relayed to CTest, a line of a child's could pass for GoogleTest's mark of a skipped test.
  const Descriptor output(
      open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600));
  const std::vector<std::string> command = request.saveIn(folder_.path());
  if (!isWaiting())
    child_.emplace(command, workerOptions(folder_.path()), output.get(), output.get());
  Child& child = *child_;

  WorkerEnd end;
  std::optional<ExitStatus> status;
  size_t signsOfLife = journal.signsOfLife;
  Deadline deadline(Seconds(request.settings.timeoutSeconds));
  while (!(status = child.wait(kPollInterval))) {
    const bool isServed = !exists(WorkerRequest::fileIn(folder_.path()));
    journal.catchUp();
    if (isServed) return {.status = {.code = 0}};
    if (onProgress) onProgress();
    if (wasInterrupted()) {
      const bool isPlanning = request.cases.empty();
      if (!isPlanning) kill(child.pid(), SIGTERM);
      status = child.wait(isPlanning ? kGraceOfPlan : kGrace);
      break;
    }
    signsOfLife = journal.signsOfLife;
    end.missedDeadline = deadline.check(journal);
    if (end.timedOut()) break;
  }
  end.isStuck = !child.kill();
  child_.reset();
  journal.catchUp();
  // A case that started just before the kill has not used up its time.
  if (end.timedOut() && journal.signsOfLife != signsOfLife) journal.inFlight.reset();
  end.status = status.value_or(ExitStatus{.signal = SIGKILL});
  end.lastWords = redacted(lastLinesOf(log));
  return end;
}

}  // namespace gb10
