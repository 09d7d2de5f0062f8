#include "tools/fleet/fleet.h"

#include <algorithm>

#include "support/error.h"
#include "support/files.h"
#include "support/text_file.h"
#include "tools/cli/command.h"
#include "tools/options/output_options.h"

namespace gb10 {
namespace {

using enum OutputFormat;

class FleetCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("PATH", paths_, "PATH",
                    "A report or a nightly history for each machine, or a folder of them");
    output_.declare(arguments);
    arguments.number("--stale-after", options_.staleAfterDays, 1, 99'999,
                     "How many days a history may go without a night");
    arguments.footer(
        "A folder is searched two levels deep, for at most 2,000 reports and histories.\n"
        "Exit status: 1 if any machine has a finding; 2 if no input can be read.");
  }

  Exit run() override {
    if (paths_.empty()) throw InputError("fleet: name a report or a history for each machine");
    const OutputFormat format = output_.format();
    const std::vector<std::string> inputs = fleet::inputsIn(paths_);
    for (const std::string& input : inputs) requireOtherFile(output_.path(), input);
    requireWritable(output_.path(), 0);
    const fleet::Fleet found = fleet::survey(inputs, options_);
    writeTextFile(output_.path(), format == kJson   ? jsonOf(found)
                                  : format == kHtml ? htmlOf(found)
                                                    : textOf(found));
    const bool hasReadNone = std::ranges::all_of(found.machines, [](const fleet::Machine& machine) {
      return !machine.verdict && machine.has(fleet::Trouble::kUnreadable);
    });
    if (hasReadNone) throw InputError(found.machines.front().findings.front().text);
    return found.machinesWithFindings() > 0 ? Exit::kFail : Exit::kPass;
  }

 private:
  std::vector<std::string> paths_;
  OutputOptions output_{{kText, kHtml, kJson}};
  fleet::Options options_;
};

const bool kAdded = addCommand<FleetCommand>(
    "fleet", "Set many machines side by side, and show what sets each apart");

}  // namespace
}  // namespace gb10
