#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "fixtures/probe/capture_layout.h"
#include "reports/render/escape.h"
#include "support/target.h"
#include "support/text.h"
#include "tools/bundle/bundle.h"

namespace gb10 {
namespace {

std::optional<std::string> readMark(const Path& folder, const char* name) {
  if (!std::filesystem::exists(folder / name)) return std::nullopt;
  return readFile(folder / name);
}

/// A program that its probe gave whole.
struct Described {
  std::string header;
  std::string libraryWords;
};

std::optional<Described> readDescribed(const Path& folder) {
  const std::optional<std::string> text = readMark(folder, capture::kDescribed);
  if (!text) return std::nullopt;
  const size_t end = text->find('\n');
  return Described{text->substr(0, end), text->substr(end + 1)};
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

/// With those of the same folder that it includes.
void addHeader(const Path& folder, const std::string& name) {
  const std::string text = readFile(dataFolder() / "standalone" / name);
  writeFileAtomically(folder / name, text, Durability::kUnsynced);
  for (const std::string& line : split(text, '\n')) {
    if (line.starts_with("#include \"replay")) addHeader(folder, split(line, '"').at(1));
  }
}

}  // namespace

std::string writeProgram(const Report& run, const Path& folder) {
  const CaseResult& result = run.cases.front();
  const std::optional<Described> described = readDescribed(folder);
  if (std::string why = described ? "" : whyStepsFallShort(result, folder); !why.empty())
    return why;
  const Expectation& expected = result.expectation.value();
  const bool objects = !described && result.outcome == Outcome::kWrongOutput &&
                       !readMark(folder, capture::kMismatch);
  const bool cutShort =
      !described && result.outcome != Outcome::kOk && result.outcome != Outcome::kWrongOutput;
  const std::string header = described ? described->header : "replay.h";
  const std::string program = fmt::format(
      "// The calls of one gb10-cts case. See README.md.\n"
      "#include \"{}\"\n\nusing namespace replay;\n\n"
      "int main(int argc, char** argv) {{\n"
      "  Case captured;\n"
      "  captured.id = {};\n  captured.computeCapability = {};\n  captured.timeoutSeconds = {};\n"
      "  captured.expectedError = {};\n  captured.expectedStage = {};\n"
      "  captured.objection = {};\n  captured.cutShort = {};\n  captured.hasControl = {};\n"
      "  begin(argc, argv, captured);\n\n{}\n  end();\n}}\n",
      header, cppString(result.id),
      Target::parse(factOf(run.environment, "device", "compute_capability")).sm,
      std::ceil(std::clamp(run.settings.timeoutSeconds, 0.1, 3600.0)),
      cppString(expected.cudaError),
      cppString(expected.cudaError.empty() ? "" : nameOf(expected.stage)),
      cppString(objects ? result.reason : ""), cutShort, exists(folder / capture::kControl),
      readFile(folder / capture::kSteps));
  writeFileAtomically(folder / "repro.cpp", program, Durability::kUnsynced);
  addHeader(folder, header);
  return {};
}

std::string libraryWordsOf(const Path& folder) {
  return readDescribed(folder).value_or(Described()).libraryWords;
}

}  // namespace gb10
