#include "reports/diff/diff.h"

#include "reports/report_file.h"
#include "tools/cli/command.h"
#include "tools/cli/output.h"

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
    writeResult("", describeDiff(diff, everyCase_));
    if (diff.of(Change::kRegression).caseCount() > 0) return Exit::kFail;
    // A case that did not run may hide a regression.
    return diff.of(Change::kNotRun).caseCount() > 0 ? Exit::kIncomplete : Exit::kPass;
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
