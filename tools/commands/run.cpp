#include "tools/runner/run.h"

#include "tools/cli/announce.h"
#include "tools/options/case_options.h"
#include "tools/options/selection_options.h"

namespace gb10 {
namespace {

class Run : public Command {
 public:
  void declare(Arguments& arguments) override {
    selection_.declare(arguments);
    arguments.text("--report", report_, "FILE",
                   "Where to write the JSON report: - is standard output, and .gz compresses it");
    declareLabel(arguments, settings_.label);
    declareCaseOptions(arguments, settings_);
    arguments.seconds("--timeout", settings_.timeoutSeconds,
                      "How long a case may wait for the GPU");
    arguments.number("--repeat", settings_.repeat, 1, 10000,
                     "Run each case N times; results must agree");
    arguments.flag("--shuffle", settings_.shuffle, "Run the cases in a random order");
    arguments.flag("--details", details_, "Print all the tables above the summary");
    arguments.flag("--resume", resume_, "Go on with the unfinished run of this --report");
  }

  Exit run() override {
    settings_.label = checkedLabel(settings_.label);
    const RunSettings settings = selection_.applyTo(settings_);
    const Report report =
        runAndReport(settings, report_, resume_ ? RunMode::kResume : RunMode::kFresh);
    const Exit status = announce(report, report_, details_);
    announceFullReplay(report, settings, report_);
    return status;
  }

 private:
  SelectionOptions selection_;
  RunSettings settings_ = settingsFromEnvironment();
  std::string report_ = "gb10-cts-report.json";
  bool resume_ = false;
  bool details_ = false;
};

const bool kAdded = addCommand<Run>("run", "Run the cases and write a report");

}  // namespace
}  // namespace gb10
