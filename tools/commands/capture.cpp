#include "support/error.h"
#include "tools/capture/recorded_run.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

class CaptureCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("-o,--output", folder_, "DIR", "A new folder for the capture");
    arguments.text(
        "--kernel", options_.kernels, "GLOB",
        "Record only the kernels whose names, as in a case's id, match as with --filter");
    arguments.number("--launches", options_.launches, 1, 10000,
                     "How many launches of each kernel to record");
    arguments.number("--skip", options_.skipped, 0, UINT32_MAX,
                     "How many of each to pass over first");
    arguments.number("--budget", options_.budgetMebibytes, 1, 1 << 20,
                     "The most that it may store, in MiB");
    arguments.texts("COMMAND", command_, "WORD",
                    "The program and its arguments, after --. Its exit status is passed on");
  }

  Exit run() override {
    if (command_.empty())
      throw InputError("give the program after --, as in: capture -o DIR -- python model.py");
    const ExitStatus status = recording::runRecorded(folder_, options_, command_);
    // A shell gives the same for a program that a signal ended.
    return static_cast<Exit>(status.signal != 0 ? 128 + status.signal : status.code);
  }

 private:
  std::string folder_;
  recording::Options options_;
  std::vector<std::string> command_;
};

const bool kAdded = addCommand<CaptureCommand>(
    "capture", "Record a program's kernel launches, for run --probe to check");

}  // namespace
}  // namespace gb10
