// The one lock, for all that the checker's threads share and seldom need.
#pragma once

#include <pthread.h>

namespace cuwheel::check {

// Set while this thread is in the checker. The standard library's code may be a copy that was
// compiled for a .cu file, so it can lead to the hooks, as its allocations do.
inline thread_local bool is_inside = false;

class Inside {
 public:
  Inside() : before_(is_inside) { is_inside = true; }
  Inside(const Inside&) = delete;
  ~Inside() { is_inside = before_; }

 private:
  bool before_;
};

// It may be nested.
class Locked : Inside {
 public:
  Locked() { acquire(); }
  ~Locked() { release(); }

  static void acquire() {
    if (!depth_++) pthread_mutex_lock(&mutex_);
  }
  static void release() {
    if (!--depth_) pthread_mutex_unlock(&mutex_);
  }

 private:
  static inline pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  static inline thread_local unsigned depth_ = 0;
};

}  // namespace cuwheel::check
