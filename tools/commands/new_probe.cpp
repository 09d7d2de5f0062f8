#include <fmt/core.h>

#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/cli/command.h"
#include "tools/new_probe/starter.h"

namespace gb10 {
namespace {

class NewProbe : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.requiredText("SOURCE", request_.source, "PATH",
                           "A .cu, .ptx, .cubin, .fatbin, .o or .so file, or a cache of kernels");
    arguments.requiredText("--kernel", request_.kernel, "NAME", "Its symbol or its C++ name");
    arguments.text("-o,--output", request_.output, "FILE", "The probe file to write");
    arguments.text("--compiler", request_.compiler, "NAME",
                   "nvrtc or nvcc; the default is the first that compiles the file");
    arguments.text("--target", request_.target, "TARGET", "What to read the kernel for");
    arguments.texts("-I,--include", request_.includes, "DIR", "A folder of headers");
    arguments.texts("-D,--define", request_.defines, "NAME=VALUE", "A macro");
    arguments.texts("--option", request_.options, "OPTION",
                    "For the compiler, as in --option=--use_fast_math");
  }

  Exit run() override {
    const std::string& output = request_.output;
    std::error_code absent;
    if (!isStream(output) && std::filesystem::exists(output, absent))
      throw InputError(fmt::format("{} exists already; choose another name with -o", output));
    requireWritable(output, 0);
    writeFileAtomically(output, starter::startProbeFile(request_));
    if (isStream(output)) return Exit::kPass;
    printTo(stdout,
            "Wrote {}. Its sizes and values are placeholders: set those and the launch, give each "
            "input a \"fill\" and each output an \"expect\". Then check it with:\n"
            "  gb10-cts run --offline --probe {}\n",
            output, shellQuoted(output));
    return Exit::kPass;
  }

 private:
  starter::Request request_{.output = "probe.json"};
};

const bool kAdded =
    addCommand<NewProbe>("new-probe", "Write a probe file for a kernel, with its parameters");

}  // namespace
}  // namespace gb10
