#include <fmt/core.h>

#include "fixtures/probe/capture_layout.h"
#include "reports/render/case_text.h"
#include "reports/render/escape.h"
#include "reports/render/groups.h"
#include "support/text.h"
#include "tools/bundle/bundle.h"

namespace gb10 {
namespace {

constexpr std::string_view kHowToRun =
    R"(It needs the CUDA Toolkit and a GPU of the same compute capability, and nothing of gb10-cts.
In this folder:

```sh
nvcc -std=c++17 repro.cpp -o repro -lcuda{} && ./repro
```

It prints each call's result and exits with 1 if the case does not end as expected, 0 if it does,
2 if it cannot run, and 3 if it ends in a way that only gb10-cts can judge.

)";

constexpr std::string_view kHowToTryALibrary =
    R"(To try another copy of a library, put its folder first in `LD_LIBRARY_PATH`. For another CUB, give
`nvcc` its folders with `-I`.
)";

constexpr std::string_view kHowToTryAKernel =
    R"(To try a fix, edit the kernel in `source/`, run `sh compile-*.sh` beside it, and run `./repro` again.
The script replaces the kernel's file in `images/`, which you may also replace yourself.
)";

std::string programSection(const BundleContents& contents) {
  if (!contents.whyNoProgram.empty()) {
    return fmt::format("There is no standalone program: {}\n",
                       codeSpan(contents.whyNoProgram, 600));
  }
  if (!contents.libraryWords.empty()) {
    return fmt::format("`repro.cpp` calls the library as the case does.\n{}{}",
                       fmt::format(kHowToRun, ' ' + contents.libraryWords), kHowToTryALibrary);
  }
  std::string text = "`repro.cpp` makes the case's Driver API calls.\n";
  if (contents.rerun ? contents.rerun->settings.exploratory
                     : contents.report.settings.exploratory) {
    text += "**It may launch machine code of another GPU, which can hang the machine.**\n";
  }
  text += fmt::format(kHowToRun, "");
  if (!contents.control.empty())
    text += fmt::format("`./repro --control` {}, and changes nothing else.\n\n", contents.control);
  return text.append(kHowToTryAKernel);
}

/// The user's files lie in the bundle's own folder.
std::string replayInBundle(const BundleContents& contents, const Path& folder) {
  Report own{.settings = contents.report.settings, .probes = contents.report.probes};
  own.settings.ssmLibrary = Path(own.settings.ssmLibrary).filename();
  if (!exists(folder / capture::kProbeFile)) return own.replayCommand(contents.result());
  own.settings.probes = {capture::kProbeFile};
  return own.replayCommand({.id = contents.result().suite + "/*", .isUsers = true});
}

std::string fileTable(const BundleContents& contents, const Path& folder) {
  std::string text = "| File | Holds |\n|---|---|\n";
  const auto row = [&](const std::string& name, std::string_view holds) {
    if (std::filesystem::exists(folder / name))
      text += fmt::format("| {} | {} |\n", codeCell(name), holds);
  };
  row("report.json",
      "The report, cut down to this case. `report.md` shows it, with the environment");
  row("rerun.json", "The run that was captured for this bundle");
  row(capture::kProbeFile, "The probe file, cut down to this case, with this folder's paths");
  row(capture::kProbeData, "The data files that it names");
  row(capture::kSources, "The kernels' source, and how to compile it");
  row(capture::kData,
      "Inputs and expected output, as little-endian bytes. A file named `captured*` has what came "
      "back");
  row(capture::kReference, "The CPU's result, for output that need not be exact");
  if (const Path library = contents.report.settings.ssmLibrary; library.has_filename()) {
    row(library.filename(), "The conv that was tested. Replace it to try a fix");
  }
  row("images/wrong.cubin", "The build that shows the fault, from `source/wrong/`");
  row("images/control.cubin", "The build that `--control` runs");
  row("images/fill-shared.cubin", "A kernel that fills shared memory before each launch");
  for (const auto& [hash, image] : contents.report.images) {
    const std::string origin =
        image.sourceSha256.empty()
            ? image.source
            : capture::folderOfSource(image.sourceSha256) + '/' + image.source;
    const std::string holds = fmt::format(
        "{} for {}{}. {}", codeCell(origin + ' ' + join(image.options, " ")),
        codeCell(image.target), image.patchedFrom.empty() ? "" : ", **patched**",
        contents.hidesPaths
            ? "It had the report's hash before the folders in its line information were blanked"
            : "It has the report's hash");
    for (const bool isCubin : {true, false}) row(capture::fileOfImage(hash, isCubin), holds);
  }
  return text;
}

}  // namespace

std::string bundleReadme(const BundleContents& contents, const Path& folder) {
  const CaseResult& result = contents.result();
  std::string text =
      fmt::format("# {}\n\nVerdict: {}, on {}.\n\n{}", codeSpan(result.id), nameOf(result.verdict),
                  codeSpan(describeDevice(contents.report)), caseMarkdown(contents.report, result));
  if (contents.endedOtherwise()) {
    text += fmt::format("\n**It ended otherwise when it was captured:** {}.\n",
                        codeSpan(endingOf(contents.rerun->cases.front())));
  } else if (contents.rerun) {
    text += "\nIt ended in the same way when it was captured.\n";
  }
  text += "\n## Running it\n\n" + programSection(contents);
  if (contents.whyNoProgram.empty()) text += '\n' + codeSpan(contents.trial, 600) + '\n';
  // Its command needs the whole capture.
  if (!contents.isOfCapture())
    text += "\nWith gb10-cts:\n\n" + codeBlock(replayInBundle(contents, folder), 1000);
  text += "\n## Files\n\n" + fileTable(contents, folder);
  if (!contents.lacks.empty()) text += "\n## What this bundle lacks\n\n";
  for (const std::string& lack : contents.lacks) text += fmt::format("- {}\n", lack);
  return text;
}

}  // namespace gb10
