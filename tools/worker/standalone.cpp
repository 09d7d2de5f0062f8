// gb10-cts-suites on its own, as under cuda-gdb and compute-sanitizer.

#include "fixtures/probe/execution.h"
#include "fixtures/probe/probe.h"
#include "reports/redact.h"
#include "support/text.h"
#include "tools/worker/modes.h"

namespace gb10 {
namespace {

Workbench::Options readFlags(int argc, char** argv) {
  Workbench::Options options{.needsGpu = environmentFlag("GB10_CTS_REQUIRE_GPU")};
  RunSettings& settings = runSettings();
  const std::map<std::string, bool*> flags = {{"--offline", &settings.offline},
                                              {"--sabotage", &settings.sabotage},
                                              {"--exploratory", &settings.exploratory},
                                              {"--exact-buffers", &options.exactBuffers}};
  const std::map<std::string, uint64_t*> numbers = {{"--seed", &settings.seed},
                                                    {"--device", &settings.device}};
  const std::map<std::string, std::string*> texts = {{"--target", &settings.target},
                                                     {"--ptxas", &settings.ptxas},
                                                     {"--probe", &settings.probeFile},
                                                     {"--ssm-library", &settings.ssmLibrary},
                                                     {"--ssm-symbol", &settings.ssmSymbol}};
  for (const std::string argument : std::span(argv + 1, argc - 1)) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(name.size() + 1, argument.size()));
    if (flags.contains(argument)) {
      *flags.at(argument) = true;
    } else if (numbers.contains(name)) {
      *numbers.at(name) = parseNumber(name, value, 0, INT64_MAX);
    } else if (texts.contains(name) && !value.empty()) {
      *texts.at(name) = value;
    } else if (!name.starts_with("--gtest_") && name != "--help") {
      throw InputError("unknown or incomplete option " + argument);
    }
  }
  return options;
}

class StandaloneRun {
 public:
  explicit StandaloneRun(const Workbench::Options& options) : options_(options) {}

  // A skip in a global set-up would show as a pass, so each case skips for itself.
  void runCase(const PlannedCase& planned) {
    ++reached_;
    if (!bench_ && obstacle_.empty()) open();
    if (!obstacle_.empty()) FAIL() << "Not run: " << obstacle_;
    if (planned.probe->spec().needsGpu && !bench_->device) GTEST_SKIP() << "There is no GPU.";
    ++ran_;
    CaseResult result = execute(planned, *bench_).value();
    redact(result);
    if (bench_->contextIsLost) obstacle_ = "a fault ended this process's use of the GPU";
    testing::Test::RecordProperty("verdict", std::string(nameOf(result.verdict)));
    if (result.verdict == Verdict::kFail || result.verdict == Verdict::kNotRun)
      FAIL() << result.reason;
    if (result.verdict != Verdict::kPass) {
      GTEST_SKIP() << nameOf(result.verdict) << ": " << result.reason;
    }
  }

  int exitStatus(int ofGoogleTest) const {
    if (GTEST_FLAG_GET(list_tests)) return ofGoogleTest;
    if (reached_ == 0) throw InputError("no case was selected");
    if (ran_ == 0) throw EnvironmentError("no case could run");
    return ofGoogleTest;
  }

 private:
  void open() {
    try {
      bench_.emplace(options_);
    } catch (const std::exception& error) {
      obstacle_ = error.what();
      return;
    }
    std::vector<PlannedCase> filtered = selection();
    std::erase_if(filtered, [&](const PlannedCase& planned) {
      return !matchesFilter(GTEST_FLAG_GET(filter), planned.id) ||
             (planned.probe->spec().needsGpu && !bench_->device);
    });
    prepare(filtered, *bench_);
  }

  Workbench::Options options_;
  std::optional<Workbench> bench_;
  std::string obstacle_;
  size_t reached_ = 0;
  size_t ran_ = 0;
};

}  // namespace

int runStandalone(int argc, char** argv) {
  StandaloneRun run(readFlags(argc, argv));
  selection() = planCases();
  caseRunner() = [&](const PlannedCase& planned) { run.runCase(planned); };
  const bool wantsHelp = argc == 2 && std::string_view(argv[1]) == "--help";
  testing::InitGoogleTest(&argc, argv);
  return wantsHelp ? 0 : run.exitStatus(RUN_ALL_TESTS());
}

}  // namespace gb10
