#include "reports/render/render.h"

#include <algorithm>

#include <fmt/core.h>

#include "reports/report_file.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tools/cli/command.h"

namespace gb10 {
namespace {

struct Format {
  std::string_view name;
  std::string_view extension;
  std::string (*render)(const Report&);
};

constexpr Format kFormats[] = {{"markdown", ".md", renderMarkdown},
                               {"html", ".html", renderHtml},
                               {"junit", ".xml", renderJunit},
                               {"text", ".text", renderText}};

class RenderCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("report", report_, "FILE", "A report that run wrote");
    arguments.text(
        "--format", format_, "NAME",
        "markdown, html, junit or text. The default follows the output's name, or is markdown");
    arguments.text("-o,--output", output_, "FILE", "Write here instead of to standard output");
  }

  Exit run() override {
    const Format& format = chooseFormat();
    requireOtherFile(output_, report_);
    const std::string text = format.render(readReport(report_));
    writeTextFile(output_, text);
    return Exit::kPass;
  }

 private:
  const Format& chooseFormat() const {
    if (format_.empty()) {
      Path name = lowerCase(output_);
      if (name.extension() == ".gz") name.replace_extension();
      const std::string extension = name.extension();
      const Format* const implied = std::ranges::find(kFormats, extension, &Format::extension);
      return implied == std::end(kFormats) ? kFormats[0] : *implied;
    }
    const Format* const named = std::ranges::find(kFormats, lowerCase(format_), &Format::name);
    if (named != std::end(kFormats)) return *named;
    throw InputError(fmt::format("--format: '{}' is not markdown, html, junit or text", format_));
  }

  std::string report_;
  std::string format_;
  std::string output_ = "-";
};

const bool kAdded =
    addCommand<RenderCommand>("render", "Turn a report into Markdown, an HTML page or JUnit XML");

}  // namespace
}  // namespace gb10
