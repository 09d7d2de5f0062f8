#include <fmt/core.h>

#include "support/terminal.h"
#include "tools/cli/command.h"
#include "tools/options/selection_options.h"
#include "tools/runner/plan.h"

namespace gb10 {
namespace {

class List : public Command {
 public:
  void declare(Arguments& arguments) override { selection_.declare(arguments); }

  Exit run() override {
    const Plan plan = makePlan(selection_.applyTo({}));
    for (const CaseResult& planned : plan.journal.report.cases) printTo(stdout, "{}\n", planned.id);
    return Exit::kPass;
  }

 private:
  SelectionOptions selection_;
};

const bool kAdded = addCommand<List>("list", "Print the ids of the cases; needs no GPU");

}  // namespace
}  // namespace gb10
