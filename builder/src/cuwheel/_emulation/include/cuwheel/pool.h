// The system threads that help the caller with a grid. They start on demand, and end when idle.
#pragma once

#include <pthread.h>

#include <new>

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
  return unsigned(sysconf(_SC_NPROCESSORS_ONLN));
#endif
}

class Pool {
 public:
  static void run(Grid& grid) {
    static Pool pool;
    // A forked child has none of the threads.
    [[maybe_unused]] static const int once =
        pthread_atfork(nullptr, nullptr, [] { new (&pool) Pool; });
    pool.share(grid);
  }

 private:
  void share(Grid& grid) {
    const Lock one_grid_at_a_time(turn_);
    const unsigned width = grid.count == 1 ? 1 : cores();
    grid.chunk = grid.count / (32 * width) + 1;
    if (width > 1) invite(grid, unsigned(grid.count < width ? grid.count : width) - 1);
    Block::own().work_on(grid);
    const Lock lock(mutex_);
    seats_ = 0;
    while (busy_) pthread_cond_wait(&finished_, &mutex_);
  }

  void invite(Grid& grid, unsigned helpers) {
    const Lock lock(mutex_);
    grid_ = &grid;
    seats_ = helpers;
    // With fewer threads than wanted, the grid only takes longer.
    for (pthread_t thread; threads_ < helpers && !pthread_create(&thread, nullptr, help, this);) {
      pthread_detach(thread);
      ++threads_;
    }
    for (unsigned i = 0; i < helpers; ++i) pthread_cond_signal(&invited_);
  }

  static void* help(void* self) {
    Pool& pool = *static_cast<Pool*>(self);
    while (Grid* grid = pool.take_seat()) {
      Block::own().work_on(*grid);
      const Lock lock(pool.mutex_);
      if (--pool.busy_ == 0) pthread_cond_signal(&pool.finished_);
    }
    return nullptr;
  }

  Grid* take_seat() {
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
    return grid_;
  }

  pthread_mutex_t turn_ = PTHREAD_MUTEX_INITIALIZER, mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t invited_ = PTHREAD_COND_INITIALIZER, finished_ = PTHREAD_COND_INITIALIZER;
  Grid* grid_ = nullptr;
  unsigned threads_ = 0, seats_ = 0, busy_ = 0;
};

}  // namespace cuwheel CUWHEEL_PRIVATE
