#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace gb10 {

/// Values that are made once a process, and never move. Different keys are made side by side.
template <class T>
class Memo {
 public:
  const T& get(const std::string& key, const std::function<T()>& make) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[key];
    lock.unlock();
    const std::scoped_lock making(entry.mutex);
    if (!entry.value) entry.value = make();
    return *entry.value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<T> value;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace gb10
