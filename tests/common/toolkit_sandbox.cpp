#include "tests/common/toolkit_sandbox.h"

#include <stdexcept>

#include "fixtures/toolchain/toolkit.h"
#include "support/text.h"

namespace gb10 {

ToolkitSandbox::ToolkitSandbox() {
  options.environment["PATH"] =
      environmentVariable("PATH").value_or("") + ':' + findInToolkit("bin").string();
}

std::string ToolkitSandbox::ptx(const std::string& sample, const std::string& target) const {
  constexpr std::string_view kPlaceholder = "TARGET";
  std::string text = readFile(sourceFolder() / "tests/cubin/data" / (sample + ".ptx"));
  const std::string name = sample + '.' + target + ".ptx";
  write(name, text.replace(text.find(kPlaceholder), kPlaceholder.size(), target));
  return name;
}

std::string ToolkitSandbox::cubin(const std::string& sample, const std::string& target,
                                  const std::vector<std::string>& extraOptions) const {
  const std::string name = sample + '.' + target + ".cubin";
  std::vector<std::string> command{"ptxas", "-arch", target, "-m64", ptx(sample, target),
                                   "-o",    name};
  command.insert(command.end(), extraOptions.begin(), extraOptions.end());
  succeed(command);
  return name;
}

std::string ToolkitSandbox::fatbin(const std::string& mode) const {
  const std::string name = mode + ".fatbin";
  succeed({"fatbinary", "-64", "--create=" + name, "--compress-all", "--compress-mode=" + mode,
           "--image3=kind=elf,sm=90a,file=" + cubin("trivial", "sm_90a"),
           "--image3=kind=elf,sm=120f,file=" + cubin("trivial", "sm_120f"),
           "--image3=kind=ptx,sm=100a,file=" + ptx("trivial", "sm_100a")});
  return name;
}

std::string ToolkitSandbox::module(const std::vector<std::string>& kernels,
                                   const std::vector<std::string>& targets) const {
  const std::string name = kernels.front() + '.' + join(targets, ".") + ".fatbin";
  std::vector<std::string> command{"fatbinary", "-64", "--create=" + name};
  for (const std::string& target : targets) {
    const std::string sample = read(ptx("trivial", target));
    const size_t entry = sample.find(".visible");
    std::string text = sample.substr(0, entry);
    for (const std::string& kernel : kernels)
      text += replaced(sample.substr(entry), "trivial", kernel);
    write("module.ptx", text);
    succeed({"ptxas", "-arch", target, "module.ptx", "-o", target + ".cubin"});
    command.push_back("--image3=kind=elf,sm=" + target.substr(3) + ",file=" + target + ".cubin");
  }
  succeed(command);
  return name;
}

std::string ToolkitSandbox::library(const std::string& name,
                                    const std::vector<std::string>& fatbins) const {
  std::filesystem::create_directories(path(name).parent_path());
  succeed({"c++", "-shared", "-nostdlib", object("library.o", ".nv_fatbin", fatbins), "-o", name});
  return name;
}

std::string ToolkitSandbox::object(const std::string& name, const std::string& section,
                                   const std::vector<std::string>& files,
                                   std::vector<std::string> compiler) const {
  std::string assembly = ".section .note.GNU-stack,\"\"\n.section " + section + ",\"a\"\n";
  for (const std::string& file : files) assembly += ".balign 256\n.incbin \"" + file + "\"\n";
  write("object.s", assembly);
  compiler.insert(compiler.end(), {"-c", "object.s", "-o", name});
  succeed(compiler);
  return name;
}

Bytes ToolkitSandbox::bytes(const std::string& name) const {
  const std::string contents = read(name);
  return {contents.begin(), contents.end()};
}

std::string ToolkitSandbox::succeed(const std::vector<std::string>& command) const {
  // The shell looks the program up in the sandbox's PATH.
  std::vector<std::string> throughShell{"sh", "-c", "exec \"$@\"", "sh"};
  throughShell.insert(throughShell.end(), command.begin(), command.end());
  const ProcessResult result = run(throughShell);
  if (result.status.code != 0) throw std::runtime_error(join(command, " ") + ": " + result.errors);
  return result.output;
}

bool ToolkitSandbox::has(const std::string& program) const {
  return run({"sh", "-c", "command -v " + program}).status.code == 0;
}

JsonReader ToolkitSandbox::inspect(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"inspect", "--json"});
  const ProcessResult result = cts(arguments);
  if (result.output.empty()) throw std::runtime_error(result.errors);
  return JsonReader::parse(result.output, "the output of inspect");
}

ProcessResult ToolkitSandbox::inspectForGb10(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"inspect", "--for", "sm_121"});
  return cts(arguments);
}

std::vector<std::string> imagesOf(const JsonReader& inspection) {
  std::vector<std::string> images;
  for (const JsonReader& image : inspection.at("images").items()) {
    images.push_back(image.at("kind").text() + ' ' + image.at("target").text());
    if (const auto loads = image.find("loads")) {
      images.back() += loads->boolean() ? " loads" : " refused";
    }
  }
  return images;
}

std::optional<Path> cuda12Sample(const std::string& name) {
  const auto folder = environmentVariable("GB10_CTS_SAMPLES_DIR");
  if (!folder) return std::nullopt;
  return std::filesystem::absolute(*folder) / "cuda-12.9" / name;
}

}  // namespace gb10
