#include "tools/runner/gpu_lock.h"

#include <chrono>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "support/error.h"
#include "support/text.h"
#include "tools/runner/interruption.h"

namespace gb10 {
namespace {

Descriptor openLockFile(const std::string& path) {
  // Linux refuses O_CREAT on another user's file in a sticky folder, even if it exists.
  Descriptor made(open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444));
  if (!made.isOpen()) return Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  fchmod(made.get(), 0444);
  return made;
}

}  // namespace

GpuLock::GpuLock() {
  const std::optional<std::string> chosen = environmentVariable("GB10_CTS_LOCK_FILE");
  // A service may have a /tmp of its own, but it shares /run/lock.
  file_ = openLockFile(chosen.value_or("/run/lock/gb10-cts.lock"));
  if (!file_.isOpen() && !chosen) file_ = openLockFile("/tmp/gb10-cts.lock");

  const auto deadline = std::chrono::steady_clock::now() + std::chrono::hours(2);
  for (bool told = false; !file_.isOpen() || flock(file_.get(), LOCK_EX | LOCK_NB) != 0;
       told = true) {
    if (errno != EWOULDBLOCK && errno != EINTR) {
      throw EnvironmentError(fmt::format("cannot lock the GPU: {}", std::strerror(errno)),
                             "Set GB10_CTS_LOCK_FILE to a file that can be made");
    }
    if (wasInterrupted()) throw EnvironmentError("it was interrupted while it waited for the GPU");
    if (std::chrono::steady_clock::now() > deadline) {
      throw EnvironmentError("another run has held the GPU for two hours");
    }
    if (!told) std::fputs("Waiting for another run to release the GPU.\n", stderr);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace gb10
