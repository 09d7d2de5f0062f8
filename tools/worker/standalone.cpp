// gb10-cts-suites on its own, as under cuda-gdb and compute-sanitizer.

#include <fmt/core.h>

#include "fixtures/probe/execution.h"
#include "fixtures/probe/probe.h"
#include "fixtures/verdict/final_verdict.h"
#include "reports/redact.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/options/case_options.h"
#include "tools/options/selection_options.h"
#include "tools/worker/modes.h"

namespace gb10 {
namespace {

/// Nothing if the help or the version was asked for.
std::optional<RunSettings> readOptions(int argc, char** argv, Workbench::Options& options) {
  CommandLine line(
      "gb10-cts-suites", "The probes of gb10-cts as a GoogleTest program",
      "It also takes GoogleTest's options, such as --gtest_filter and --gtest_output.");
  RunSettings settings = settingsFromEnvironment();
  SelectionOptions selection;
  Arguments arguments = line.arguments();
  selection.declare(arguments);
  declareCaseOptions(arguments, settings);
  arguments.flag("--exact-buffers", options.exactBuffers,
                 "No guard bands and no pool, so that a sanitizer sees each buffer's true end");
  std::vector<std::string> words(argv + 1, argv + argc);
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest_"); });
  if (!line.parse(words)) return std::nullopt;
  return selection.applyTo(settings);
}

/// What --gtest_output holds of a case.
void recordProperties(const CaseResult& result) {
  const auto record = [](const std::string& name, std::string_view value) {
    if (!value.empty()) testing::Test::RecordProperty(name, std::string(value));
  };
  record("verdict", nameOf(result.verdict));
  if (result.stage) record("stage", nameOf(*result.stage));
  if (result.outcome) record("outcome", nameOf(*result.outcome));
  record("cuda_error", result.cudaError);
  if (result.cause) record("cause", nameOf(*result.cause));
  record("erratum", result.erratum);
  record("reason", result.reason);
  // GoogleTest keeps names such as "name" and "time" for itself.
  for (const auto& [axis, value] : result.params) record("param_" + axis, value.text());
}

void tellGoogleTest(const CaseResult& result, SourceLine place) {
  recordProperties(result);
  switch (result.verdict) {
    case Verdict::kPass: return;
    case Verdict::kUnsupported: GTEST_SKIP() << "unsupported: " << result.reason;
    case Verdict::kObserved:
    case Verdict::kKnownIssue:
      printTo(stdout, "{}: {}\n", nameOf(result.verdict), result.reason);
      return;
    case Verdict::kFail:
    case Verdict::kNotRun: ADD_FAILURE_AT(place.file, place.line) << result.reason;
  }
}

class StandaloneRun {
 public:
  StandaloneRun(const RunSettings& settings, Workbench::Options options)
      : settings_(settings), options_(std::move(options)) {}

  // A skip in a global set-up would show as a pass, so each case skips for itself.
  void runCase(const PlannedCase& planned) {
    ++reached_;
    if (!bench_ && obstacle_.empty()) open();
    if (!obstacle_.empty()) {
      CaseResult result = planned.blankResult();
      result.reason = "Not run: " + obstacle_;
      return tellGoogleTest(result, planned.probe->declaration);
    }
    if (planned.probe->spec().needsGpu && !bench_->device) GTEST_SKIP() << "There is no GPU.";
    ++ran_;
    auto [result, place] = execute(planned, *bench_).value();
    if (bench_->contextIsLost) obstacle_ = "a fault ended this process's use of the GPU";
    redact(result);
    finalVerdict_.settle(result, bench_->platform);
    result.reason = withoutControls(withAdvice(result.reason, result.advice));
    tellGoogleTest(result, place);
  }

  int exitStatus(int ofGoogleTest) const {
    if (GTEST_FLAG_GET(list_tests)) return ofGoogleTest;
    if (reached_ == 0) throw InputError("no case was selected");
    if (isUsersMistake_) throw InputError(obstacle_);
    if (ran_ == 0) throw EnvironmentError("no case could run");
    return ofGoogleTest;
  }

 private:
  void open() {
    try {
      bench_.emplace(settings_, options_);
    } catch (const std::exception& error) {
      obstacle_ = error.what();
      isUsersMistake_ = dynamic_cast<const InputError*>(&error) != nullptr;
      return;
    }
    std::vector<PlannedCase> filtered = selection();
    std::erase_if(filtered, [&](const PlannedCase& planned) {
      return !matchesFilter(GTEST_FLAG_GET(filter), planned.id) ||
             (planned.probe->spec().needsGpu && !bench_->device);
    });
    prepare(filtered, *bench_);
  }

  const RunSettings& settings_;
  Workbench::Options options_;
  FinalVerdict finalVerdict_{settings_};
  std::optional<Workbench> bench_;
  std::string obstacle_;
  bool isUsersMistake_ = false;
  size_t reached_ = 0;
  size_t ran_ = 0;
};

}  // namespace

int runStandalone(int argc, char** argv) {
  Workbench::Options options{.needsGpu = environmentFlag("GB10_CTS_REQUIRE_GPU")};
  const std::optional<RunSettings> settings = readOptions(argc, argv, options);
  if (!settings) return 0;
  StandaloneRun run(*settings, options);
  const Catalog catalog(*settings);
  selection() = catalog.plan();
  caseRunner() = [&](const PlannedCase& planned) { run.runCase(planned); };
  testing::InitGoogleTest(&argc, argv);
  for (const PlannedCase& planned : selection()) {
    if (planned.probe->isLate) registerCase(planned);
  }
  return run.exitStatus(RUN_ALL_TESTS());
}

}  // namespace gb10
