#include "reports/diff/diff.h"

#include "reports/report_file.h"
#include "support/files.h"
#include "support/text_file.h"
#include "tools/cli/announce.h"
#include "tools/options/output_options.h"

namespace gb10 {
namespace {

using enum OutputFormat;

class DiffCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("old", old_, "FILE", "The earlier report");
    arguments.requiredText("new", new_, "FILE", "The later report");
    arguments.flag("--all", everyCase_, "List every case of each group");
    output_.declare(arguments);
    arguments.footer(
        "Exit status: 1 for a regression; 2 for bad usage or input; 3 if either run did not get "
        "to\n"
        "cases that it should have checked, or the new report is incomplete.");
  }

  Exit run() override {
    const OutputFormat format = output_.format();
    for (const std::string& input : {old_, new_}) requireOtherFile(output_.path(), input);
    const Report before = readReport(old_);
    const Report after = readReport(new_);
    const ReportDiff diff = diffReports(before, after);
    writeTextFile(output_.path(), format == kJson       ? diffJson(diff)
                                  : format == kMarkdown ? diffMarkdown(diff, everyCase_)
                                                        : describeDiff(diff, everyCase_));
    return exitOf(diff.verdict());
  }

 private:
  std::string old_;
  std::string new_;
  bool everyCase_ = false;
  OutputOptions output_{{kText, kMarkdown, kJson}};
};

const bool kAdded =
    addCommand<DiffCommand>("diff", "Show what changed between two reports; fail on a regression");

}  // namespace
}  // namespace gb10
