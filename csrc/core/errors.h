// Failures of a device. A wrong argument is a std::invalid_argument instead.
#pragma once

#include <stdexcept>

namespace ck {

struct NoDeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfMemoryError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct KernelError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ck
