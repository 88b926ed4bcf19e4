// The system threads that help the caller with a grid. They start on demand, and end when idle.
#pragma once

#include <pthread.h>

#include <new>
#include <utility>

#include "block.h"

namespace cuwheel CUWHEEL_PRIVATE {

// Not std::mutex and its kin, whose headers would double the time to compile a small kernel.
class Lock {
 public:
  explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  Lock(const Lock&) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

// How many blocks run at once.
inline unsigned cores() {
#ifdef CUWHEEL_ASAN
  return 1;
#else
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return processors();
#endif
}

class Pool {
 public:
  static void run(Grid& grid) { get().share(grid); }

  static bool reinforce(Grid& grid, Span handed) {
    Pool& pool = get();
    const Lock lock(pool.mutex_);
    // The last seat has yet to be taken, and what was handed with it.
    if (pool.seats_ || pool.busy_ + 2 > kMaxResident || !pool.start_threads(pool.busy_ + 1)) {
      return false;
    }
    pool.handed_ = handed;
    pool.invite(grid, 1);
    return true;
  }

 private:
  static Pool& get() {
    static Pool pool;
    // A forked child has none of the threads.
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { new (&pool) Pool; });
    return pool;
  }

  void share(Grid& grid) {
    const Lock one_grid_at_a_time(turn_);
    CUWHEEL_TELL(begin_launch(grid));
    spread(grid);
    CUWHEEL_TELL(end_launch());
  }

  void spread(Grid& grid) {
    const uint64_t width = grid.count == 1 || grid.cooperative ? grid.count : cores();
    grid.chunk = grid.count / (32 * width) + 1;
    if (width > 1) {
      const Lock lock(mutex_);
      const unsigned helpers = unsigned(grid.count < width ? grid.count : width) - 1;
      // With fewer threads than wanted, any other grid only takes longer.
      if (!start_threads(helpers) && grid.cooperative) {
        return grid.fault.set(cudaErrorLaunchOutOfResources, "there is no thread for each block");
      }
      invite(grid, helpers);
    }
    Block::own().work_on(grid);
    const Lock lock(mutex_);
    while (busy_ || handed_.at < handed_.end) pthread_cond_wait(&finished_, &mutex_);
    seats_ = 0;
  }

  bool start_threads(unsigned count) {
    for (pthread_t thread; threads_ < count && !pthread_create(&thread, nullptr, help, this);) {
      pthread_detach(thread);
      ++threads_;
    }
    return threads_ >= count;
  }

  void invite(Grid& grid, unsigned helpers) {
    grid_ = &grid;
    seats_ = helpers;
    for (unsigned i = 0; i < helpers; ++i) pthread_cond_signal(&invited_);
  }

  static void* help(void* self) {
    Pool& pool = *static_cast<Pool*>(self);
    for (Span first; Grid* grid = pool.take_seat(first);) {
      Block::own().work_on(*grid, first);
      const Lock lock(pool.mutex_);
      if (--pool.busy_ == 0) pthread_cond_signal(&pool.finished_);
    }
    return nullptr;
  }

  Grid* take_seat(Span& first) {
    const Lock lock(mutex_);
    const timespec deadline = {time(nullptr) + 3, 0};
    while (!seats_) {
      if (pthread_cond_timedwait(&invited_, &mutex_, &deadline) && !seats_) {
        --threads_;
        return nullptr;
      }
    }
    --seats_;
    ++busy_;
    first = std::exchange(handed_, {});
    return grid_;
  }

  pthread_mutex_t turn_ = PTHREAD_MUTEX_INITIALIZER, mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t invited_ = PTHREAD_COND_INITIALIZER, finished_ = PTHREAD_COND_INITIALIZER;
  Grid* grid_ = nullptr;
  Span handed_ = {};
  unsigned threads_ = 0, seats_ = 0, busy_ = 0;
};

inline bool reinforce(Grid& grid, Span handed) { return Pool::reinforce(grid, handed); }

}  // namespace cuwheel CUWHEEL_PRIVATE
