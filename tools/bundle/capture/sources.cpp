#include "tools/bundle/capture/sources.h"

#include <algorithm>

#include <fmt/core.h>

#include "fixtures/probe/capture_layout.h"
#include "fixtures/toolchain/nvcc.h"
#include "support/random.h"
#include "support/redaction.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// nvcc finds the toolkit, wherever it lies.
constexpr std::string_view kBuildNvrtcProgram =
    R"(nvcc -Wno-deprecated-gpu-targets ../nvrtc_compile.cpp -o ../nvrtc_compile -lnvrtc
toolkit=$(nvcc -Wno-deprecated-gpu-targets -M ../nvrtc_compile.cpp | sed -n 's|^ *\(.*\)/nvrtc\.h.*|\1|p')
export LD_LIBRARY_PATH="$toolkit/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
)";

/// Only a preprocessor can tell which those are.
void saveHeadersNamedByMacros(const Path& folder, const Build& build, Target target) {
  const Path file = dataFolder() / "kernels" / build.file;
  std::vector<std::string> flags;
  for (const std::string& flag : build.flags()) {
    if (build.usesNvcc || flag.starts_with("-D") || flag.starts_with("-I")) flags.push_back(flag);
  }
  for (const Path& header : filesReadByNvcc(file, target, flags)) {
    for (const Path& name : namesOfHeader(header, file.parent_path(), build.includeFolders)) {
      if (!exists(folder / name)) saveInside(folder, name, readSourceText(header));
    }
  }
}

std::string optionsOf(const Build& build, const Path& folder) {
  std::vector<std::string> words = {"-I."};
  for (size_t index = 0; index < build.includeFolders.size(); ++index) {
    words.push_back("-I" + nameOfIncludeFolder(index));
    create_directories(folder / nameOfIncludeFolder(index));
  }
  for (const std::string& flag : build.flags()) {
    if (flag.starts_with("-I")) continue;
    const std::string shown = redactedOption(flag);
    words.push_back(shellQuoted(build.usesNvcc ? nvccFlag(shown) : shown));
  }
  return join(words, " ");
}

std::string nvrtcCommand(const Path& bundle, const Build& build, const std::string& arguments) {
  const Path sources = bundle / capture::kSources;
  saveInside(sources, "nvrtc_compile.cpp", readFile(dataFolder() / "standalone/nvrtc_compile.cpp"));
  const Path standard = dataFolder() / "kernels/standard";
  std::string headers;
  if (std::ranges::count(build.options, "-I" + standard.string()) > 0) {
    for (const auto& entry : std::filesystem::directory_iterator(standard))
      saveInside(sources / "standard", entry.path().filename(), readFile(entry.path()));
    headers = R"( -I"$toolkit" -I"$toolkit/cccl" -I../standard)";
  }
  return fmt::format("# The suite used NVRTC {}.\n{}../nvrtc_compile {}{}\n", nvrtcRelease(),
                     kBuildNvrtcProgram, arguments, headers);
}

}  // namespace

void saveInside(const Path& folder, const Path& name, std::string_view text) {
  const Path normal = name.lexically_normal();
  const bool leaves = normal.is_absolute() || normal.string().starts_with("..");
  writeFileAtomically(folder / (leaves ? name.filename() : normal), text, Durability::kUnsynced);
}

void saveSources(const Path& bundle, const Build& build, Target target) {
  const Source& source = build.source();
  const Path folder = bundle / capture::folderOfSource(source.sha256());
  saveInside(folder, source.name, source.text);
  for (const auto& [name, text] : source.headers) saveInside(folder, name, text);
  if (source.namesHeaderByMacro) saveHeadersNamedByMacros(folder, build, target);

  const std::string options = optionsOf(build, folder);
  const std::string arch = build.ptx ? target.ptxName() : target.name();
  const std::string input = shellQuoted("./" + source.name);
  const std::string output =
      shellQuoted("./" + Path(source.name).replace_extension(build.ptx ? "ptx" : "cubin").string());
  std::string script = "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n";
  script += build.usesNvcc
                ? fmt::format("nvcc -x cu {} -arch={} {} -o {} {}\n", build.ptx ? "-ptx" : "-cubin",
                              arch, options, output, input)
                : nvrtcCommand(bundle, build,
                               fmt::format("{} {} --gpu-architecture={} --std=c++20 --no-cache {}",
                                           shellQuoted(source.name), output, arch, options));
  const std::string name = fmt::format(
      "compile-{}-{:04x}.sh", arch, stableHash(options + (build.usesNvcc ? " nvcc" : "")) & 0xFFFF);
  // The compiler may be what crashes.
  saveInside(folder, name, script);
  const Compilation& made = build.compile(target);
  if (!made.succeeded) return;
  saveInside(folder, name,
             fmt::format("{}cp {} ../../{}\n", script, output,
                         capture::fileOfImage(sha256(asBytes(made.image)), !build.ptx)));
}

}  // namespace gb10
