// A program that does not build, or that ends otherwise than its case, would mislead its receiver.

#include <fmt/core.h>

#include "fixtures/probe/capture_layout.h"
#include "fixtures/toolchain/toolkit.h"
#include "reports/render/escape.h"
#include "support/process.h"
#include "support/redaction.h"
#include "support/text.h"
#include "tools/bundle/bundle.h"
#include "tools/runner/gpu_lock.h"

namespace gb10 {
namespace {

/// As standalone/replay.h has them.
constexpr int kAsExpected = 0;
constexpr int kNotAsExpected = 1;
constexpr int kUndecided = 3;

std::string lastWords(const ProcessResult& result) {
  const std::vector<std::string> lines = split(result.output + result.errors, '\n');
  return oneLine(redacted(lines.empty() ? result.status.describe() : lines.back()), 300);
}

ProcessResult build(const Path& nvcc, const BundleContents& contents, const Path& folder,
                    const std::string& source, const Path& program) {
  std::vector<std::string> command = {nvcc, "-std=c++17", source, "-o", program, "-lcuda"};
  for (const std::string& word : split(contents.libraryWords, ' ')) command.push_back(word);
  return runProcess(command, {.workingFolder = folder});
}

/// Why the ending of the program speaks against it, or nothing.
std::string whyItMisleads(const CaseResult& result, const ProcessResult& ran) {
  const Expectation& expected = result.expectation.value();
  const bool wasAsExpected =
      result.outcome == expected.outcome && result.cudaError == expected.cudaError;
  if (ran.status.code != (wasAsExpected ? kNotAsExpected : kAsExpected)) return {};
  return fmt::format("when it was tried, it {} although the case {}: {}.",
                     wasAsExpected ? "failed" : "passed", wasAsExpected ? "did not" : "failed",
                     lastWords(ran));
}

}  // namespace

void tryProgram(BundleContents& contents, const Path& folder, uint64_t device) {
  const Path nvcc = findToolkitProgram("nvcc");
  if (nvcc.empty()) {
    contents.trial = "It was not tried, since there is no nvcc here.";
    return;
  }
  const TemporaryFolder scratch;
  const Path program = scratch.path() / "repro";
  if (const ProcessResult built = build(nvcc, contents, folder, "repro.cpp", program);
      built.status.code != 0) {
    const Path empty = scratch.path() / "empty.cpp";
    writeFileAtomically(empty, "#include <cuda.h>\nint main() {}\n", Durability::kUnsynced);
    if (build(nvcc, contents, folder, empty, program).status.code == 0 &&
        contents.libraryWords.empty()) {
      contents.whyNoProgram = "when it was tried, it did not build: " + lastWords(built) + '.';
    } else {
      contents.trial =
          "It was not tried, since nvcc cannot build it here: " + lastWords(built) + '.';
    }
    return;
  }
  contents.trial = "It was built, but not run, since the case could not run here.";
  if (!contents.rerun) return;

  const GpuLock turn;
  const CaseResult& result = contents.rerun->cases.front();
  const ProcessOptions options{.workingFolder = folder,
                               .timeout = Seconds(contents.rerun->settings.timeoutSeconds + 120)};
  const ProcessResult ran = runProcess({program, std::to_string(device)}, options);
  const bool comesAndGoes = contents.endedOtherwise() ||
                            contents.result().cause == Cause::kComesAndGoes ||
                            (result.blame && result.blame->suspect == Suspect::kNotRepeatable);
  if (!comesAndGoes) contents.whyNoProgram = whyItMisleads(result, ran);
  const bool hasJudged = ran.status.code == kAsExpected || ran.status.code == kNotAsExpected ||
                         ran.status.code == kUndecided;
  contents.trial = fmt::format("It was {}, and ended with {}: {}.",
                               hasJudged ? "tried" : "built, but could not run here",
                               ran.status.describe(), lastWords(ran));
  if (!exists(folder / capture::kControl)) return;
  const ProcessResult control = runProcess({program, std::to_string(device), "--control"}, options);
  contents.trial += fmt::format(" With --control it ended with {}.", control.status.describe());
}

}  // namespace gb10
