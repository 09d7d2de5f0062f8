#include "tools/runner/host_facts.h"

#include <array>
#include <ctime>

#include <sys/utsname.h>
#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/text.h"

namespace gb10 {
namespace {

/// The variables that change what the driver does. No other reaches a report.
constexpr std::array kAllowedVariables = {"CUDA_CACHE_DISABLE",   "CUDA_DEVICE_MAX_CONNECTIONS",
                                          "CUDA_DEVICE_ORDER",    "CUDA_DISABLE_PTX_JIT",
                                          "CUDA_FORCE_JIT",       "CUDA_FORCE_PTX_JIT",
                                          "CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING",
                                          "CUDA_VISIBLE_DEVICES", "GB10_CTS_MEMORY_BUDGET_MIB"};

bool exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// What stands between `before` and `after`, or "unknown".
std::string between(const std::string& text, std::string_view before, char after) {
  const size_t found = text.find(before);
  if (found == std::string::npos) return "unknown";
  const size_t start = found + before.size();
  return text.substr(start, text.find(after, start) - start);
}

std::string textOrNothing(const Path& path) {
  try {
    return readFile(path);
  } catch (const InputError&) {
    return {};
  }
}

std::string toolRelease(const std::string& name) {
  const Path root = environmentVariable("CUDA_HOME")
                        .value_or(environmentVariable("CUDA_PATH").value_or("/usr/local/cuda"));
  const Path tool = root / "bin" / name;
  try {
    const ProcessResult ran = runProcess({gb10::exists(tool) ? tool.string() : name, "--version"},
                                         {.timeout = Seconds(10)});
    return between(ran.output, ", V", '\n');
  } catch (const EnvironmentError&) {
    return "none";
  }
}

Fields host() {
  utsname system{};
  uname(&system);
  const std::string module = textOrNothing("/proc/driver/nvidia/version");
  return {{"os", between(textOrNothing("/etc/os-release"), "PRETTY_NAME=\"", '"')},
          {"kernel", std::string(system.release)},
          {"architecture", std::string(system.machine)},
          {"cores", usableCores()},
          {"page_bytes", sysconf(_SC_PAGESIZE)},
          {"memory_gib", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 30},
          {"container", gb10::exists("/.dockerenv") || gb10::exists("/run/.containerenv")},
          {"nvidia_module", module.empty()                    ? "unknown"
                            : contains(module, "Open Kernel") ? "open"
                                                              : "proprietary"}};
}

}  // namespace

Environment hostFacts() {
  Fields variables;
  for (const char* const name : kAllowedVariables) {
    if (const char* const value = std::getenv(name)) variables.set(name, value);
  }
  return {{"host", host()},
          {"toolkit", {{"nvcc", toolRelease("nvcc")}, {"ptxas", toolRelease("ptxas")}}},
          {"variables", variables}};
}

std::string utcNow() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return text.data();
}

}  // namespace gb10
