#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "support/process.h"

namespace gb10 {

/// Calls `onTimeout` on a thread of its own unless it is destroyed in time. That must end the
/// process, since a call into a library or the driver cannot be interrupted.
class Watchdog {
 public:
  Watchdog(Seconds limit, std::function<void()> onTimeout)
      : thread_([limit, expire = std::move(onTimeout)](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any().wait_for(lock, stop, limit, [] { return false; });
          if (!stop.stop_requested()) expire();
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace gb10
