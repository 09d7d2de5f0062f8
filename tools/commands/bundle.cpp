#include "tools/bundle/bundle.h"

#include <fmt/core.h>

#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "reports/report_file.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

class BundleCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("report", report_, "FILE", "A report that run wrote");
    arguments.requiredText("--case", request_.caseId, "ID", "The case to run again and bundle");
    arguments.requiredText("-o,--output", request_.output, "FILE", "The archive, a .tar.gz file");
    arguments.number("--device", request_.device, 0, 1023, "The GPU's CUDA ordinal");
    arguments.flag("--exploratory", request_.exploratory,
                   "Launch foreign machine code again if the run did, which can hang the machine");
    arguments.paths("--probe", request_.probes,
                    "As the run had it. The case's kernels and data go into the bundle");
    arguments.text("--ptxas", request_.ptxas, "FILE", "The run's assembler, if it named one");
    arguments.text("--ssm-library", request_.ssmLibrary, "FILE",
                   "The run's conv library, which goes into the bundle");
    arguments.text("--ssm-symbol", request_.ssmSymbol, "NAME", "As the run had it");
  }

  Exit run() override {
    // In `--probe FILE REPORT`, the option has taken both.
    if (report_.empty() && request_.probes.size() > 1) {
      report_ = request_.probes.back();
      request_.probes.pop_back();
    }
    if (report_.empty()) throw InputError("report is required. See --help.");
    const std::string extension = lowerCase(Path(request_.output).extension().string());
    if (isStandardOutput(request_.output) ||
        contains(" .zip .xz .bz2 .zst .7z ", ' ' + extension + ' ')) {
      throw InputError(fmt::format("-o {}: a bundle is a .tar.gz file", request_.output));
    }
    for (const std::string& input : {report_, request_.ptxas, request_.ssmLibrary})
      requireOtherFile(request_.output, input);
    for (const std::string& input : request_.probes) requireOtherFile(request_.output, input);
    const Report report = readReport(report_);
    requireWritable(request_.output, 0);

    const TemporaryFolder scratch;
    const Path folder = scratch.path() / "gb10-cts-bundle";
    const BundleContents contents = makeBundle(report, request_, folder);
    const std::string archive = archiveOf(folder, extension != ".tar");
    writeFileAtomically(request_.output, archive);
    printTo(stdout, "Wrote {} ({} bytes).\n", request_.output, archive.size());
    describe(contents);
    warnOfGitHubsRules(extension, archive.size());
    return Exit::kPass;
  }

 private:
  /// https://docs.github.com/en/get-started/writing-on-github/working-with-advanced-formatting/attaching-files
  static void warnOfGitHubsRules(const std::string& extension, size_t bytes) {
    constexpr size_t kMostBytes = 25'000'000;
    if (extension != ".gz" && extension != ".tgz") {
      printTo(stderr,
              "gb10-cts: warning: GitHub does not take a file with such a name. End it in .tar.gz "
              "to attach it there.\n");
    }
    if (bytes <= kMostBytes) return;
    printTo(stderr,
            "gb10-cts: warning: it has {:.1f} MB, and GitHub takes up to 25 MB. Bundle a smaller "
            "case that fails, or link to the file.\n",
            static_cast<double>(bytes) / 1e6);
  }

  static void describe(const BundleContents& contents) {
    if (contents.whyNoProgram.empty()) {
      printTo(stdout, "It has a standalone program; its README.md has the command.\n{}\n",
              contents.trial);
    } else {
      printTo(stdout, "It has no standalone program: {}\n", oneLine(contents.whyNoProgram, 600));
    }
    for (const std::string& lack : contents.lacks) printTo(stdout, "It lacks: {}\n", lack);
    if (contents.isOfCapture() && contents.whyNoProgram.empty()) {
      printTo(
          stdout,
          "It holds the whole of each allocation that the kernel could reach, which may have your "
          "weights and prompts. Pass it on only if those may be public.\n");
    }
    if (!contents.rerun) return;
    printTo(stdout, "Run again, the case ended {}: {}.\n",
            contents.endedOtherwise() ? "OTHERWISE than in the report" : "as in the report",
            endingOf(contents.rerun->cases.front()));
  }

  std::string report_;
  BundleRequest request_;
};

const bool kAdded = addCommand<BundleCommand>(
    "bundle", "Pack one case with a program that reproduces it without gb10-cts");

}  // namespace
}  // namespace gb10
