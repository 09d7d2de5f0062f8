#include <fmt/core.h>

#include "reports/render/escape.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/terminal.h"
#include "tools/cli/command.h"
#include "tools/propose_golden/proposal.h"

namespace gb10 {
namespace {

void printList(std::string_view title, const std::vector<std::string>& lines) {
  if (!lines.empty()) printTo(stdout, "{}\n", title);
  for (const std::string& line : lines) printTo(stdout, "  {}\n", oneLine(line, 400));
}

class ProposeGolden : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("report", report_, "FILE", "The report of a run on real hardware");
    arguments.requiredText("-o,--output", output_, "DIR",
                           "A new folder for the files, laid out as golden/");
  }

  Exit run() override {
    if (isStream(output_)) throw InputError(fmt::format("-o {}: name a folder", output_));
    std::error_code absent;
    if (std::filesystem::exists(output_, absent) &&
        !(std::filesystem::is_directory(output_) && std::filesystem::is_empty(output_))) {
      throw InputError(fmt::format(
          "-o: {} exists. Name a new folder, and copy what you accept into golden/", output_));
    }
    const Proposal proposal = proposeGolden(readReport(report_), dataFolder() / "golden");
    std::vector<std::string> paths;
    for (const auto& [name, text] : proposal.files) {
      writeFileAtomically(paths.emplace_back(Path(output_) / name), text);
    }
    printList("Proposed as measured", proposal.taken);
    printList("Left out", proposal.leftOut);
    printList("Wrote", paths);
    if (paths.empty()) printTo(stdout, "There is nothing to propose.\n");
    return Exit::kPass;
  }

 private:
  std::string report_;
  std::string output_;
};

const bool kAdded = addCommand<ProposeGolden>(
    "propose-golden", "Turn a report from real hardware into golden files to contribute");

}  // namespace
}  // namespace gb10
