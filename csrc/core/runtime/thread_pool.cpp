#include "core/runtime/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "core/runtime/process.h"

namespace ck {
namespace {

using std::size_t;

struct Job {
  const std::function<void(size_t)>& task;
  const size_t count;
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure{};

  void work() {
    try {
      for (size_t i = next++; i < count && !failed; i = next++) task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

size_t wanted_threads() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const long limit = text ? std::strtol(text, nullptr, 10) : 0;
  return limit > 0 ? std::min<size_t>(limit, usable_cores()) : usable_cores();
}

class Pool {
 public:
  const long process = process_id();
  const size_t threads = wanted_threads();

  void run(Job& job) {
    const bool shared = offer(job);
    job.work();
    if (!shared) return;
    std::unique_lock lock(mutex_);
    open_ = nullptr;
    idle_.wait(lock, [&] { return working_ == 0; });
    taken_ = false;
  }

 private:
  bool offer(Job& job) {
    std::lock_guard lock(mutex_);
    if (taken_) return false;
    try {
      for (; started_ + 1 < threads; ++started_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      // At the limit on threads, those that did start do the work.
    }
    taken_ = true;
    open_ = &job;
    wake_.notify_all();
    return true;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      wake_.wait(lock, [&] { return open_ != nullptr; });
      Job& job = *open_;
      ++working_;
      lock.unlock();
      job.work();
      lock.lock();
      open_ = nullptr;  // work() returns only when no task is left to claim.
      if (--working_ == 0) idle_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_, idle_;
  Job* open_ = nullptr;
  bool taken_ = false;
  size_t started_ = 0, working_ = 0;
};

// A pool is never destroyed: at exit a daemon thread may still be using it, and after a fork its
// threads are gone and its mutex may be locked for good. A child makes a pool of its own.
Pool& pool() {
  static std::atomic<Pool*> current{nullptr};
  Pool* found = current;
  if (found && found->process == process_id()) return *found;
  auto fresh = std::make_unique<Pool>();
  return current.compare_exchange_strong(found, fresh.get()) ? *fresh.release() : *found;
}

}  // namespace

size_t thread_count() { return pool().threads; }

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  Job job{task, count};
  if (count > 1) {
    pool().run(job);
  } else {
    job.work();
  }
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace ck
