#include "tools/ctest/step_server.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <optional>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "support/bytes.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "tools/ctest/ctest_process.h"
#include "tools/runner/interruption.h"

namespace gb10 {
namespace {

// A step sends one line. The server greets it, sends what is printed, and then this mark, a byte of
// exit status and the message of any error.
constexpr char kMark = '\0';
/// The server holds the GPU, and CTest may have other tests to run.
constexpr Seconds kLongestWait{10};

[[noreturn]] void fail(std::string_view action) {
  throw EnvironmentError(
      fmt::format("cannot {} the server of CTest's entries: {}", action, std::strerror(errno)));
}

/// In Linux's abstract namespace, a name goes with its process and may be of any folder.
struct Address {
  explicit Address(const Path& folder) {
    fmt::format_to(&name.sun_path[1], "gb10-cts {} {:x}", ctestIdentity(),
                   stableHash(folder.string()));
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&name); }

  sockaddr_un name{.sun_family = AF_UNIX};
};

Descriptor makeSocket() { return Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

/// Any user can reach such a name.
bool isOfSameUser(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

/// Empty at the end.
std::string receive(const Descriptor& connection) {
  std::array<char, 4096> block;
  const ssize_t count = TEMP_FAILURE_RETRY(read(connection.get(), block.data(), block.size()));
  return {block.data(), static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

void redirectOutput(const Descriptor& to) {
  std::fflush(stdout);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(to.get(), stream);
}

std::string endingOf(const std::string& request, const StepService& service) {
  const auto ending = [](Exit status, const char* error) {
    return std::string{kMark, static_cast<char>(status)} + error;
  };
  try {
    return ending(service.serve(request), "");
  } catch (const InputError& error) {
    return ending(Exit::kBadInput, error.what());
  } catch (const std::exception& error) {
    return ending(Exit::kIncomplete, error.what());
  }
}

void serveStep(const Descriptor& step, const StepService& service) {
  const std::string line = receive(step);
  if (!line.ends_with('\n') || !step.writeAll({&kMark, 1})) return;
  std::atomic<bool> isServed = false;
  const std::jthread watcher([&] {
    receive(step);
    if (!isServed) kill(getpid(), SIGTERM);
  });
  redirectOutput(step);
  const std::string ending = endingOf(line.substr(0, line.size() - 1), service);
  redirectOutput(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)));
  isServed = true;
  std::ignore = step.writeAll(ending);
  shutdown(step.get(), SHUT_RDWR);
}

void serveSteps(const Descriptor& listener, pid_t ctest, const StepService& service) {
  catchInterruptions();
  auto lastStep = std::chrono::steady_clock::now();
  while (!wasInterrupted() && kill(ctest, 0) == 0 &&
         std::chrono::steady_clock::now() - lastStep < kLongestWait) {
    constexpr int kPollMs = 20;
    pollfd waiting{.fd = listener.get(), .events = POLLIN};
    if (poll(&waiting, 1, kPollMs) <= 0) continue;
    const Descriptor step(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!isOfSameUser(step)) continue;
    serveStep(step, service);
    lastStep = std::chrono::steady_clock::now();
  }
  service.end();
}

void startServerIfNone(const Address& address, const StepService& service) {
  const Descriptor listener = makeSocket();
  if (bind(listener.get(), address.get(), sizeof address.name) != 0 && errno == EADDRINUSE) return;
  if (listen(listener.get(), SOMAXCONN) != 0) fail("start");
  const pid_t ctest = getppid();
  const pid_t child = fork();
  if (child < 0) fail("start");
  if (child > 0) {
    waitpid(child, nullptr, 0);
    return;
  }
  // CTest waits for all that hold an entry's output, and at a time-out it kills the descendants.
  if (daemon(/*nochdir=*/1, /*noclose=*/0) == 0) serveSteps(listener, ctest, service);
  std::_Exit(0);
}

/// Nothing if the server was ending, and did not take the request.
std::optional<Exit> ask(const Address& address, const std::string& request) {
  const Descriptor server = makeSocket();
  if (connect(server.get(), address.get(), sizeof address.name) != 0 || !isOfSameUser(server))
    return std::nullopt;
  const std::string line = request + '\n';
  send(server.get(), line.data(), line.size(), MSG_NOSIGNAL);
  char greeting = 0;
  if (read(server.get(), &greeting, 1) != 1) return std::nullopt;

  std::string ending;
  for (std::string text; !(text = receive(server)).empty();) {
    const size_t printed = ending.empty() ? std::min(text.find(kMark), text.size()) : 0;
    std::fwrite(text.data(), 1, printed, stdout);
    std::fflush(stdout);
    ending += text.substr(printed);
  }
  if (ending.size() < 2) throw EnvironmentError("the server of CTest's entries was killed");
  const auto status = static_cast<Exit>(ending[1]);
  const std::string error = ending.substr(2);
  if (error.empty()) return status;
  if (status == Exit::kBadInput) throw InputError(error);
  throw EnvironmentError(error);
}

}  // namespace

Exit askServer(const Path& folder, const std::string& request, const StepService& service) {
  constexpr int kMostTries = 50;
  const Address address(folder);
  for (int tries = 0; tries < kMostTries; ++tries) {
    startServerIfNone(address, service);
    if (const std::optional<Exit> status = ask(address, request)) return *status;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  fail("reach");
}

}  // namespace gb10
