// Whether code runs as the device's: in a kernel, or for Thrust or CUB, which loop on the host
// here.
#pragma once

#include "block.h"

namespace cuwheel CUWHEEL_PRIVATE {

// While it lasts, functors run as the device code of a grid of one thread.
class LibraryCall {
 public:
  static inline thread_local bool is_on_device = false;

  explicit LibraryCall(bool is_for_device) : before_(is_on_device) {
    if (is_for_device) enter();
  }
  LibraryCall(const LibraryCall&) = delete;
  ~LibraryCall() { is_on_device = before_; }

  // Passes Thrust's first argument on. Only the name of its type tells it from the host's
  // iterators, because here both systems have the same tag.
  template <class Iterator>
  Iterator&& operator->*(Iterator&& first) const {
    const char* name = __PRETTY_FUNCTION__;
    if (strstr(name, "device_ptr") || strstr(name, "counting_iterator") ||
        strstr(name, "DevicePolicy")) {
      enter();
    }
    return static_cast<Iterator&&>(first);
  }

 private:
  static void enter() {
    is_on_device = true;
    if (!running) threadIdx = blockIdx = {0, 0, 0}, blockDim = gridDim = dim3();
  }

  bool before_;
};

constexpr bool on_device() {
  return !__builtin_is_constant_evaluated() && (running || LibraryCall::is_on_device);
}

}  // namespace cuwheel CUWHEEL_PRIVATE
