#include "tests/common/runs.h"

#include <stdexcept>

namespace gb10 {

std::vector<std::string> baselineRun(const std::vector<std::string>& more) {
  std::vector<std::string> arguments = {
      "run", "--suite", "launch", "--filter", "launch/Baseline.*", "--report", "report.json"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

const CaseResult& baselineCase(const Report& report, int block) {
  const std::string id = "launch/Baseline.Run/block" + std::to_string(block);
  for (const CaseResult& result : report.cases) {
    if (result.id == id) return result;
  }
  throw std::logic_error("the report lacks " + id);
}

bool canCapture() { return exists(buildFolder() / "lib/gb10-cts/libgb10cts_recorder.so"); }

std::string endOf(const CaseResult& result) {
  const std::string verdict(nameOf(result.verdict));
  if (!result.outcome) return verdict;
  return verdict + ": " + describeEnd(*result.outcome, result.stage, result.cudaError);
}

std::string schemaErrors(const Path& file, const std::string& schema) {
  const ProcessResult checked =
      runProcess({"/usr/bin/python3", "-W", "ignore", "-m", "jsonschema", "--error-format",
                  "{error.json_path}: {error.message:.200}\n", "-i", file,
                  sourceFolder() / "reports/schema" / schema});
  return checked.status.code == 0
             ? ""
             : checked.status.describe() + '\n' + checked.errors.substr(0, 2000);
}

}  // namespace gb10
