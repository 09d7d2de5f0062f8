#include "tools/capture/recorded_run.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include "fixtures/recording/tally.h"
#include "fixtures/toolchain/toolkit.h"
#include "fixtures/toolchain/toolkit_library.h"
#include "support/error.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tools/capture/environment.h"

namespace gb10::recording {
namespace {

namespace fs = std::filesystem;

constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";

Path ownLibrary(const char* name) {
  const Path path = programFolder().parent_path() / "lib/gb10-cts" / name;
  if (fs::exists(path)) return path;
  throw EnvironmentError("this gb10-cts was built without CUPTI's headers, and so cannot capture",
                         "Install the toolkit's CUPTI package, and build it again");
}

void requireMeans(const std::string& program) {
  if (contains(program, "/") ? !isProgram(program) : findInPath(program).empty())
    throw InputError(fmt::format("there is no program {}", program));
  if (environmentVariable(kInjectionVariable)) {
    throw EnvironmentError(
        fmt::format("{} is set, and a program takes only one tool", kInjectionVariable),
        "Run the capture outside any profiler");
  }
  if (!openUsersLibrary(kCupti, "cuptiSubscribe")) {
    throw EnvironmentError(fmt::format("{} is not in the toolkit or LD_LIBRARY_PATH", kCupti),
                           "Install the toolkit's CUPTI package");
  }
}

void setEnvironment(const Path& folder, const Path& nvrtcFolder, const Path& recorder,
                    const Path& watch) {
  setenv(kInjectionVariable, recorder.c_str(), 1);
  setenv(kFolderVariable, folder.c_str(), 1);
  setenv(kNvrtcVariable, nvrtcFolder.c_str(), 1);
  const std::optional<std::string> audits = environmentVariable("LD_AUDIT");
  setenv("LD_AUDIT", (audits ? *audits + ':' + watch.string() : watch.string()).c_str(), 1);
  // These caches keep machine code without its PTX, so the program is made to compile again.
  setenv("CUPY_CACHE_IN_MEMORY", "1", 0);
  setenv("USE_PYTORCH_KERNEL_CACHE", "0", 0);
  // Precompiled headers make that quicker, and give the same machine code.
  setenv("CUPY_NVRTC_USE_PCH", "1", 0);
}

std::string describeSize(const Tally& tally) {
  return fmt::format("{} MiB", (tally.bytes().load() + (1 << 20) - 1) >> 20);
}

ExitStatus runAndWatch(const std::vector<std::string>& command, const std::function<void()>& tell) {
  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &usual);
  std::signal(SIGXFSZ, SIG_DFL);
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &usual);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.front().c_str(), nullptr, &attributes,
                                 nullTerminated(command).data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw InputError(fmt::format("cannot start {}: {}", command.front(), std::strerror(error)));
  int raw = 0;
  while (waitpid(child, &raw, WNOHANG) != child) {
    constexpr timespec kInterval{.tv_sec = 2};
    siginfo_t event{};
    if (sigtimedwait(&watched, &event, &kInterval) < 0) {
      tell();
    } else if (event.si_signo != SIGCHLD && event.si_code != SI_KERNEL) {
      // One from the terminal has reached the program too.
      kill(child, event.si_signo);
    }
  }
  return ExitStatus::of(raw);
}

void tellOutcome(const Path& path, const Folder& folder, const Tally& tally) {
  const std::vector<Launch> launches = folder.launches();
  if (launches.empty()) {
    printTo(stderr, "gb10-cts: nothing was captured: the program launched no kernel{}.\n",
            folder.options().kernels != "*" || folder.options().skipped > 0
                ? " that the options take"
                : "");
    return;
  }
  std::map<std::string, size_t> listed;
  for (const Launch& launch : launches) ++listed[launch.whyNotReplayed];
  printTo(stderr, "gb10-cts: recorded {} of {} launches in {}.\n", listed[""], launches.size(),
          describeSize(tally));
  listed.erase("");
  for (const auto& [reason, count] : listed)
    printTo(stderr, "  {} will not be replayed: {}.\n", count, reason);
  printTo(stderr,
          "It holds the program's data, so keep it private. Check it with:\n  gb10-cts run --probe "
          "{}\n",
          shellPath(path));
}

}  // namespace

ExitStatus runRecorded(const Path& path, const Options& options,
                       const std::vector<std::string>& command) {
  const Path recorder = ownLibrary("libgb10cts_recorder.so");
  const Path watch = ownLibrary("libgb10cts_nvrtc_watch.so");
  requireMeans(command.front());
  const Folder folder = Folder::create(path, options);
  const Tally tally(folder);
  fs::create_directory(folder.nvrtcFolder());
  setEnvironment(fs::absolute(path), fs::absolute(folder.nvrtcFolder()), recorder, watch);
  // Whatever becomes of the folder, the program must be waited for and its status passed on.
  const auto safely = [](const std::function<void()>& tell) {
    try {
      tell();
    } catch (const InputError& error) {
      printTo(stderr, "gb10-cts: {}\n", error.what());
    }
  };
  size_t told = 0;
  const ExitStatus status = runAndWatch(command, [&] {
    safely([&] {
      const size_t count = folder.countLaunches();
      if (std::exchange(told, count) != count)
        printTo(stderr, "gb10-cts: captured {} so far, in {}\n", count, describeSize(tally));
    });
  });
  std::error_code ignored;
  fs::remove_all(folder.nvrtcFolder(), ignored);
  safely([&] { tellOutcome(path, folder, tally); });
  return status;
}

}  // namespace gb10::recording
