// Each becomes the Python error of its name, and std::invalid_argument becomes ValueError.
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

struct TypeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ck
