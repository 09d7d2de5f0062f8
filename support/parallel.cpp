#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/Threading.h>

namespace gb10 {
namespace {

#if LLVM_VERSION_MAJOR >= 19
using ThreadPool = llvm::DefaultThreadPool;
#else
using llvm::ThreadPool;
#endif

/// Starting threads anew takes longer than most cases do. The pool is never destroyed, because
/// work may be asked for while the process exits.
ThreadPool& helpers() {
  static auto* const pool = new ThreadPool(llvm::hardware_concurrency(usableCores() - 1));
  return *pool;
}

/// The caller waits for the indices, not for the helpers, so loops can nest. A helper that comes
/// late finds no index left, and does not touch `work`.
class Loop {
 public:
  Loop(size_t count, const std::function<void(size_t)>& work) : count_(count), work_(work) {}

  void drain() {
    size_t taken = 0;
    for (size_t index = next_++; index < count_; index = next_++, ++taken) {
      try {
        if (!failed_) work_(index);
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
    }
    const std::scoped_lock lock(mutex_);
    finished_ += taken;
    if (finished_ == count_) allFinished_.notify_one();
  }

  void await() {
    std::unique_lock lock(mutex_);
    allFinished_.wait(lock, [&] { return finished_ == count_; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const size_t count_;
  const std::function<void(size_t)>& work_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable allFinished_;
  size_t finished_ = 0;
};

}  // namespace

unsigned usableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

void parallelFor(size_t count, const std::function<void(size_t)>& work) {
  const auto loop = std::make_shared<Loop>(count, work);
  const size_t threads = count > 1 ? std::min<size_t>(count, usableCores()) : 1;
  for (size_t i = 1; i < threads; ++i) helpers().async([loop] { loop->drain(); });
  loop->drain();
  loop->await();
}

}  // namespace gb10
