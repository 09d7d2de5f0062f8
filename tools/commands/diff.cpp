#include "reports/diff/diff.h"

#include "reports/report_file.h"
#include "support/terminal.h"
#include "tools/cli/announce.h"

namespace gb10 {
namespace {

class DiffCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("old", old_, "FILE", "The earlier report");
    arguments.requiredText("new", new_, "FILE", "The later report");
    arguments.flag("--all", everyCase_, "List every case of each group");
  }

  Exit run() override {
    const Report before = readReport(old_);
    const Report after = readReport(new_);
    const ReportDiff diff = diffReports(before, after);
    printTo(stdout, "{}", describeDiff(diff, everyCase_));
    return exitOf(diff.verdict());
  }

 private:
  std::string old_;
  std::string new_;
  bool everyCase_ = false;
};

const bool kAdded =
    addCommand<DiffCommand>("diff", "Show what changed between two reports; fail on a regression");

}  // namespace
}  // namespace gb10
