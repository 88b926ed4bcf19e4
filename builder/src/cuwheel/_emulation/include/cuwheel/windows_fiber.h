// The Fiber of fiber.h, as one of Windows' own. Only those have stacks that grow on demand, and
// through which an exception can pass.
#pragma once

#include <stdint.h>

#include "check.h"

namespace cuwheel CUWHEEL_PRIVATE {

void* create_fiber(size_t commit, size_t reserve, uint32_t flags, void (*entry)(void*),
                   void* argument) __asm__("CreateFiberEx");
void delete_fiber(void*) __asm__("DeleteFiber");
void switch_to_fiber(void*) __asm__("SwitchToFiber");
void* convert_thread(void* argument) __asm__("ConvertThreadToFiber");
int thread_is_fiber() __asm__("IsThreadAFiber");
void stack_limits(uintptr_t* low, uintptr_t* high) __asm__("GetCurrentThreadStackLimits");

inline void forbid(void*, size_t, bool) {}

class Fiber {
 public:
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  ~Fiber() { destroy(); }

  bool exists() const { return entry_; }

  bool create(void (*entry)(), unsigned) {
    handle_ = create_fiber(0, 640 << 10, 0, start, this);
    entry_ = handle_ ? entry : nullptr;
    return handle_;
  }

  bool holds(const void* local) const { return uintptr_t(local) - low_ < high_ - low_; }

  void destroy() {
    // A fiber that deletes itself ends its thread. That is where exit() in a kernel leads.
    if (entry_ && handle_ != current()) delete_fiber(handle_);
    entry_ = nullptr;
  }

  void announce(unsigned) const {}
  static void entered(Fiber* = nullptr) {}

  void switch_to(Fiber& next) {
    if (!entry_) handle_ = thread_is_fiber() ? current() : convert_thread(nullptr);
    if (&next != this) switch_to_fiber(next.handle_);
  }

 private:
  static void start(void* argument) {
    Fiber& self = *static_cast<Fiber*>(argument);
    stack_limits(&self.low_, &self.high_);
    self.entry_();
  }

  // GetCurrentFiber is a macro for this field of the thread's block.
  static void* current() {
    void* fiber;
    asm volatile("movq %%gs:0x20, %0" : "=r"(fiber));
    return fiber;
  }

  void (*entry_)() = nullptr;
  void* handle_ = nullptr;
  uintptr_t low_ = 0, high_ = 0;
};

}  // namespace cuwheel CUWHEEL_PRIVATE
