#include "tools/new_probe/starter.h"

#include <fmt/core.h>

#include "fixtures/probe_file/launch.h"
#include "fixtures/probe_file/program.h"
#include "fixtures/toolchain/nvrtc.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/new_probe/draft.h"

namespace gb10::starter {
namespace {

namespace fs = std::filesystem;
using probe_file::Program;

struct Built {
  Program program;
  Bytes image;
  /// The compiler's, if there is no image.
  std::string log;
};

template <class Place>
Draft keysOf(const Request& request, const std::string& compiler, Place place) {
  Draft keys = {
      {"format_version", 1}, {"source", place(request.source)}, {"kernel", request.kernel}};
  if (!compiler.empty()) keys["compiler"] = compiler;
  for (const std::string& folder : request.includes) keys["include"].push_back(place(folder));
  if (!request.defines.empty()) keys["defines"] = request.defines;
  if (!request.options.empty()) keys["options"] = request.options;
  return keys;
}

std::string absoluteOf(const std::string& path) { return fs::absolute(path); }

Built build(const Request& request, const std::string& compiler, Target target) {
  const JsonReader root =
      JsonReader::parse(keysOf(request, compiler, absoluteOf).dump(), "new-probe");
  probe_file::UserFiles files(request.output);
  Built built{{root, root, {}, files}};
  if (built.program.kind != Program::Kind::kCuda) {
    built.image = built.program.fileImage(target.sm);
    return built;
  }
  Build forDebugging = built.program.build;
  forDebugging.options.emplace_back("-G");
  // Not every kernel compiles for debugging.
  for (const Build& each : {forDebugging, built.program.build}) {
    const Compilation& made = each.compile(target);
    built.log = made.log;
    if (!made.succeeded) continue;
    built.image.assign(made.image.begin(), made.image.end());
    break;
  }
  return built;
}

Draft argumentsOf(const Built& built, const KernelInfo& kernel) {
  size_t count = kernel.parameters.size();
  std::optional<Draft> arguments;
  if (const auto& triton = built.program.triton) {
    count -= std::min(count, triton->scratch.size());
    arguments = argumentsFromTriton(*triton, count);
  } else if (looksLikeCubin(built.image)) {
    arguments = argumentsFromDebugInformation(built.image, kernel);
  }
  return arguments ? *arguments : argumentsFromSymbol(kernel, count);
}

Draft launchOf(const probe_file::KernelFacts& kernel) {
  // The file has no need to say what the kernel requires.
  if (kernel.triton || kernel.info->requiredBlock || kernel.info->requiredCluster)
    return {{"grid", kernel.asRequired({}).cluster.value_or(1).text()}};
  const auto& bound = kernel.info->maxBlock;
  return {{"grid", 1}, {"block", bound ? (*bound)[0] * (*bound)[1] * (*bound)[2] : 32}};
}

/// With each argument on a line of its own.
std::string laidOut(const Draft& value, const std::string& indent) {
  if (!value.is_structured()) return value.dump(-1, ' ', false, Draft::error_handler_t::replace);
  const bool isTall =
      indent.empty() || (value.is_array() && !value.empty() && value[0].is_object());
  const std::string inner = isTall ? indent + "  " : indent;
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? '"' + item.key() + "\": " : "") +
                    laidOut(item.value(), inner));
  }
  const std::string body =
      isTall ? fmt::format("\n{}{}\n{}", inner, join(parts, ",\n" + inner), indent)
             : join(parts, ", ");
  return value.is_object() ? '{' + body + '}' : '[' + body + ']';
}

}  // namespace

std::string startProbeFile(const Request& request) {
  const Target target = Target::parse(request.target);
  std::string compiler = request.compiler;
  Built built = build(request, compiler, target);
  if (built.image.empty() && compiler.empty()) built = build(request, compiler = "nvcc", target);
  if (built.image.empty()) {
    throw InputError(fmt::format("{} does not compile for {}:\n{}", request.source, target.name(),
                                 shortened(built.log, 4000)));
  }
  const KernelInfo kernel = built.program.findKernel(built.image);
  const Path folder = fs::absolute(request.output).parent_path();
  Draft file = keysOf(request, compiler, [&](const std::string& path) -> std::string {
    return Path(path).is_absolute() ? Path(path) : fs::proximate(fs::absolute(path), folder);
  });
  file["launch"] = launchOf({request.kernel, kernel, built.program.triton});
  file["arguments"] = argumentsOf(built, kernel);
  return laidOut(file, "") + '\n';
}

}  // namespace gb10::starter
