#include "reports/merge.h"

#include "reports/report_file.h"
#include "support/error.h"
#include "support/files.h"
#include "tools/cli/announce.h"

namespace gb10 {
namespace {

class Merge : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.texts("REPORT", inputs_, "FILE", "The report of each shard");
    arguments.requiredText("-o,--output", output_, "FILE", "Where to write the whole report");
    arguments.footer(
        "The shards must have had the same options, driver, toolkit, libraries, known issues and\n"
        "other files of yours. A label is kept if all of them have it.\n"
        "Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 incomplete.");
  }

  Exit run() override {
    if (inputs_.empty()) throw InputError("merge: name the report of each shard");
    for (const std::string& path : inputs_) requireOtherFile(output_, path);
    std::vector<Report> shards;
    for (const std::string& path : inputs_) shards.push_back(readReport(path));
    const Report merged = mergeShards(shards);
    writeReport(output_, merged);
    return announce(merged, output_);
  }

 private:
  std::vector<std::string> inputs_;
  std::string output_;
};

const bool kAdded = addCommand<Merge>("merge", "Make one report of a run's shards");

}  // namespace
}  // namespace gb10
