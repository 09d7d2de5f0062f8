#include <algorithm>

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include "fixtures/toolchain/ptxas.h"
#include "support/error.h"
#include "support/text.h"
#include "tools/doctor/compilers.h"
#include "tools/doctor/inquiry.h"

#define NVRTC(handle, function) reinterpret_cast<decltype(&function)>(dlsym(handle, #function))

namespace gb10 {
namespace {

bool assembles(const Ptxas& ptxas, PtxVersion version, Target target) {
  const Assembly assembly =
      ptxas.assemble(ptxHeader(version, target) + ".visible .entry k() { ret; }\n", target);
  if (assembly.status == Assembly::Status::kBroken) throw EnvironmentError(assembly.message);
  return assembly.status == Assembly::Status::kAccepted;
}

void askPtxas(Compiler& compiler, int gpuSm) {
  const Ptxas ptxas(std::filesystem::absolute(compiler.path));
  compiler.version = ptxas.release();
  compiler.newestPtx = ptxas.newestVersion();
  compiler.knowsGb10 = assembles(ptxas, *compiler.newestPtx, {kGb10Sm});
  compiler.knowsGpu = assembles(ptxas, *compiler.newestPtx, {gpuSm});
}

void askNvrtc(Compiler& compiler, int gpuSm, Seconds timeout) {
  const Inquiry inquiry = inquire({"--nvrtc", std::filesystem::absolute(compiler.path)}, timeout);
  for (const JsonReader& answer : inquiry.answers) {
    compiler.version = answer.textOr("version", compiler.version);
    compiler.mishap = answer.textOr("mishap", compiler.mishap);
    if (const auto list = answer.find("architectures")) {
      const std::vector<std::string> known = split(list->text(), ' ');
      compiler.knowsGb10 = std::ranges::count(known, std::to_string(kGb10Sm)) > 0;
      compiler.knowsGpu = std::ranges::count(known, std::to_string(gpuSm)) > 0;
    }
  }
  if (!inquiry.mishap.empty()) compiler.mishap = "it " + inquiry.mishap;
}

}  // namespace

void askCompiler(Compiler& compiler, int gpuSm, Seconds timeout) {
  try {
    compiler.kind == Compiler::Kind::kPtxas ? askPtxas(compiler, gpuSm)
                                            : askNvrtc(compiler, gpuSm, timeout);
  } catch (const std::runtime_error& error) {
    // Ptxas words its errors for that option of other commands.
    compiler.mishap = replaced(error.what(), "--ptxas: ", "");
  }
}

void answerForNvrtc(const Path& library) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return tell({{"mishap", dlerror()}});

  const auto askVersion = NVRTC(handle, nvrtcVersion);
  int major = 0;
  int minor = 0;
  if (askVersion == nullptr || askVersion(&major, &minor) != NVRTC_SUCCESS)
    return tell({{"mishap", "it does not answer nvrtcVersion"}});
  // Only a toolkit's file name has the patch level.
  const std::string release = fmt::format("{}.{}", major, minor);
  const std::string name = std::filesystem::canonical(library).filename();
  const size_t longer = name.find(release + '.');
  tell({{"version", longer == std::string::npos ? release : name.substr(longer)}});

  const auto askCount = NVRTC(handle, nvrtcGetNumSupportedArchs);
  const auto askList = NVRTC(handle, nvrtcGetSupportedArchs);
  int count = 0;
  if (askCount != nullptr && askList != nullptr && askCount(&count) == NVRTC_SUCCESS) {
    std::vector<int> known(count);
    if (askList(known.data()) == NVRTC_SUCCESS)
      return tell({{"architectures", fmt::format("{}", fmt::join(known, " "))}});
  }
  tell({{"mishap", "it does not list its architectures"}});
}

}  // namespace gb10
