#include "reports/render/render.h"

#include "reports/report_file.h"
#include "support/files.h"
#include "support/text_file.h"
#include "tools/cli/announce.h"
#include "tools/cli/command.h"
#include "tools/options/output_options.h"

namespace gb10 {
namespace {

using enum OutputFormat;

std::string render(const std::string& path, OutputFormat format) {
  const Report report = readReport(path);
  switch (format) {
    case kHtml: return renderHtml(report, placeOfReport(path));
    case kJunit: return renderJunit(report);
    case kText: return renderText(report);
    default: return renderMarkdown(report);
  }
}

class RenderCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("report", report_, "FILE", "A report that run wrote");
    output_.declare(arguments);
  }

  Exit run() override {
    const OutputFormat format = output_.format();
    requireOtherFile(output_.path(), report_);
    writeTextFile(output_.path(), render(report_, format));
    return Exit::kPass;
  }

 private:
  std::string report_;
  OutputOptions output_{{kMarkdown, kHtml, kJunit, kText}};
};

const bool kAdded =
    addCommand<RenderCommand>("render", "Turn a report into Markdown, an HTML page or JUnit XML");

}  // namespace
}  // namespace gb10
