#pragma once

#include <string>
#include <vector>

#include "reports/report.h"
#include "tests/common/sandbox.h"

namespace gb10 {

/// `gb10-cts run` on the five cases of launch/Baseline, which the stand-in gets right unless it is
/// scripted otherwise. The report is report.json.
std::vector<std::string> baselineRun(const std::vector<std::string>& more = {});

/// The case of that run with this block.
const CaseResult& baselineCase(const Report& report, int block);

/// False if the toolkit lacked CUPTI's headers.
bool canCapture();

/// "fail: fault at sync (CUDA_ERROR_LAUNCH_FAILED)", or the verdict alone if it did not run.
std::string endOf(const CaseResult& result);

/// What python3-jsonschema has against a file, or nothing. `schema` is a name in reports/schema.
std::string schemaErrors(const Path& file, const std::string& schema = "report.schema.json");

}  // namespace gb10
