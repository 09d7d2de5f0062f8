#include "support/process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "support/descriptor.h"
#include "support/error.h"

namespace gb10 {
namespace {

constexpr Seconds kKillGrace{20};

/// Then children stay in this process's group, which its supervisor kills as a whole.
bool isSupervised = false;

std::vector<std::string> environmentFor(const ProcessOptions& options) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!options.environment.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : options.environment) {
    if (value) entries.push_back(fmt::format("{}={}", name, *value));
  }
  return entries;
}

/// An in-memory file never fills up as a pipe does, so nothing has to read while the child runs.
Descriptor makeCapture() {
  Descriptor capture(memfd_create("gb10-cts-output", MFD_CLOEXEC));
  if (!capture.isOpen()) {
    throw EnvironmentError(fmt::format("cannot capture output: {}", std::strerror(errno)));
  }
  return capture;
}

std::string readCapture(const Descriptor& capture) {
  std::string text;
  std::array<char, 65536> block;
  ssize_t count = 0;
  while ((count = pread(capture.get(), block.data(), block.size(), text.size())) > 0) {
    text.append(block.data(), count);
  }
  return text;
}

}  // namespace

std::vector<char*> nullTerminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ExitStatus ExitStatus::of(int waitStatus) {
  return WIFEXITED(waitStatus) ? ExitStatus{.code = WEXITSTATUS(waitStatus)}
                               : ExitStatus{.signal = WTERMSIG(waitStatus)};
}

std::string ExitStatus::describe() const {
  return signal != 0 ? fmt::format("signal {} ({})", signal, strsignal(signal))
                     : fmt::format("exit status {}", code);
}

Child::Child(const std::vector<std::string>& command, const ProcessOptions& options, int output,
             int errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  if (!options.workingFolder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.workingFolder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, isSupervised ? 0 : POSIX_SPAWN_SETPGROUP);

  const std::vector<std::string> environment = environmentFor(options);
  const int error =
      posix_spawnp(&pid_, command.front().c_str(), &actions, &attributes,
                   nullTerminated(command).data(), nullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw EnvironmentError(
        fmt::format("cannot start {}: {}", command.front(), std::strerror(error)));
  }
}

Child::~Child() {
  if (!killed_) kill();
}

std::optional<ExitStatus> Child::wait(Seconds timeout) {
  const auto start = std::chrono::steady_clock::now();
  while (!status_) {
    int raw = 0;
    if (waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = ExitStatus::of(raw);
      break;
    }
    const Seconds waited = std::chrono::steady_clock::now() - start;
    if (waited >= timeout) break;
    std::this_thread::sleep_for(std::clamp(waited / 20, Seconds(0.0005), Seconds(0.02)));
  }
  return status_;
}

bool Child::kill() {
  killed_ = true;
  if (!isSupervised) {
    ::kill(-pid_, SIGKILL);
  } else if (!status_) {
    ::kill(pid_, SIGKILL);
  }
  return wait(kKillGrace).has_value();
}

ProcessResult runProcess(const std::vector<std::string>& command, const ProcessOptions& options) {
  const Descriptor output = makeCapture();
  const Descriptor errors = makeCapture();
  Child child(command, options, output.get(), errors.get());
  const std::optional<ExitStatus> status = child.wait(options.timeout);
  child.kill();
  return {.status = status.value_or(ExitStatus{.signal = SIGKILL}),
          .timedOut = !status,
          .output = readCapture(output),
          .errors = readCapture(errors)};
}

void dieWithParent() {
  isSupervised = true;
  const pid_t parent = getppid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) std::raise(SIGKILL);
}

}  // namespace gb10
