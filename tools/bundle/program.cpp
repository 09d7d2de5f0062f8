#include <cmath>

#include <fmt/core.h>

#include "reports/render/case_text.h"
#include "reports/render/escape.h"
#include "support/target.h"
#include "tools/bundle/bundle.h"
#include "tools/bundle/capture/layout.h"

namespace gb10 {
namespace {

std::optional<std::string> readMark(const Path& folder, const char* name) {
  if (!std::filesystem::exists(folder / name)) return std::nullopt;
  return readFile(folder / name);
}

/// The steps must hold what decided the case, or the program would pass where the case failed.
std::string whyStepsFallShort(const CaseResult& result, const Path& folder) {
  if (const auto obstacle = readMark(folder, capture::kObstacle)) return *obstacle + '.';
  if (readMark(folder, capture::kSteps).value_or("").empty()) {
    return "the case loads no image and launches no kernel.";
  }
  const std::string failedCall = readMark(folder, capture::kFailedCall).value_or("");
  if (failedCall != result.cudaError ||
      (result.outcome == Outcome::kRefused && failedCall.empty())) {
    return "the case turns on a refusal that is not among the calls that a bundle replays.";
  }
  if (result.outcome == Outcome::kCrash) return "the case crashed the suite's own process.";
  const bool showsInOutput =
      readMark(folder, capture::kMismatch) || readMark(folder, capture::kOwnCheck);
  if (result.outcome == Outcome::kWrongOutput && !showsInOutput) {
    return "what the case found wrong is not in a kernel's output.";
  }
  return {};
}

}  // namespace

std::string writeProgram(const Report& rerun, const Path& folder) {
  const CaseResult& result = rerun.cases.front();
  if (std::string why = whyStepsFallShort(result, folder); !why.empty()) return why;
  const Expectation& expected = result.expectation.value();
  const bool objects =
      result.outcome == Outcome::kWrongOutput && !readMark(folder, capture::kMismatch);
  const bool cutShort = result.outcome != Outcome::kOk && result.outcome != Outcome::kWrongOutput;
  const std::string program = fmt::format(
      "// The driver calls of one gb10-cts case, as they were captured. See README.md.\n"
      "#include \"replay.h\"\n\nusing namespace replay;\n\n"
      "int main(int argc, char** argv) {{\n"
      "  Case captured;\n"
      "  captured.id = {};\n  captured.computeCapability = {};\n  captured.timeoutSeconds = {};\n"
      "  captured.expectedError = {};\n  captured.expectedStage = {};\n"
      "  captured.objection = {};\n  captured.cutShort = {};\n"
      "  begin(argc, argv, captured);\n\n{}\n  end();\n}}\n",
      cppString(result.id),
      Target::parse(factOf(rerun.environment, "device", "compute_capability")).sm,
      std::ceil(rerun.settings.timeoutSeconds), cppString(expected.cudaError),
      cppString(expected.cudaError.empty() ? "" : nameOf(expected.stage)),
      cppString(objects ? result.reason : ""), cutShort, readFile(folder / capture::kSteps));
  writeFileAtomically(folder / "repro.cpp", program, Durability::kUnsynced);
  writeFileAtomically(folder / "replay.h", readFile(dataFolder() / "standalone" / "replay.h"),
                      Durability::kUnsynced);
  return {};
}

}  // namespace gb10
