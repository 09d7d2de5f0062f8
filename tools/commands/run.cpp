#include "tools/runner/run.h"

#include "tools/cli/announce.h"
#include "tools/cli/selection_options.h"

namespace gb10 {
namespace {

class Run : public Command {
 public:
  void declare(Arguments& arguments) override {
    selection_.declare(arguments);
    arguments.text("--report", report_, "FILE", "Where to write the JSON report");
    arguments.number("--device", settings_.device, 0, 1023, "The GPU's CUDA ordinal");
    // A JSON reader may hold numbers as doubles.
    arguments.number("--seed", settings_.seed, 0, (uint64_t{1} << 53) - 1,
                     "The seed of all inputs");
    arguments.seconds("--timeout", settings_.timeoutSeconds, "The deadline of one case");
    arguments.number("--repeat", settings_.repeat, 1, 10000,
                     "Run each case N times; results must agree");
    arguments.flag("--shuffle", settings_.shuffle, "Run the cases in a random order");
    arguments.flag("--resume", resume_, "Go on with the unfinished run of this --report");
    arguments.text("--known-issues", settings_.knownIssues, "FILE",
                   "Failures that are filed already");
    arguments.text("--ptxas", settings_.ptxas, "FILE", "The assembler that `toolchain` tests");
    arguments.flag("--exploratory", settings_.exploratory,
                   "Also launch machine code of other GPUs, which can hang the machine");
  }

  Exit run() override {
    return announce(runAndReport(selection_.applyTo(settings_), report_, resume_), report_);
  }

 private:
  SelectionOptions selection_;
  RunSettings settings_;
  std::string report_ = "gb10-cts-report.json";
  bool resume_ = false;
};

const bool kAdded = addCommand<Run>("run", "Run the cases and write a report");

}  // namespace
}  // namespace gb10
